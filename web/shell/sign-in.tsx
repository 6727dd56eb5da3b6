// Asks for a token. The address stays as it is, so the page that was wanted comes next.
import { useState } from "preact/hooks";
import { signIn, tokenIn } from "../api/token";
import { Notice } from "../ui/notice";
import { useTitle } from "./location";

export function SignIn({ refusal }: { refusal?: string }) {
  const [text, setText] = useState("");
  useTitle("Sign in");
  function submit(event: Event) {
    event.preventDefault();
    signIn(tokenIn(text));
  }
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Sign in</h1>
      <p class="muted">
        Open the link that <code>mfmasim serve</code> prints, or paste a token or that link.
      </p>
      <Notice kind="error">{!text && refusal}</Notice>
      <label class="field">
        Token
        <input
          type="password"
          required
          autofocus
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <button class="primary">Sign in</button>
    </form>
  );
}
