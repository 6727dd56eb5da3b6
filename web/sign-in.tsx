// Asks for a token, for those who came without a sign-in link.

export function SignIn({ refused, onToken }: { refused: boolean; onToken: (token: string) => void }) {
  function submit(event: SubmitEvent & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    onToken((new FormData(event.currentTarget).get("token") as string).trim());
  }

  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Sign in</h1>
      <p class="muted">
        Open the link that <code>mfmasim serve</code> printed, or paste a token.
      </p>
      {refused && (
        <p class="notice" role="alert">
          This server does not know that token.
        </p>
      )}
      <label>
        Token <input name="token" type="password" autocomplete="off" required autofocus />
      </label>
      <button class="primary">Sign in</button>
    </form>
  );
}
