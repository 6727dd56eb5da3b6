// The token lasts only as long as a tab, so that whoever next listens on this port finds none stored. A new tab gets it
// from one that is open.
import { Store } from "../shell/store";

const TOKEN_KEY = "mfmasim-token";

/** `refusal` says why there is no token any more. */
export const session = new Store<{ token: string | null; refusal?: string }>({
  token: sessionStorage.getItem(TOKEN_KEY),
});

/** The token in a sign-in link, in a header, or in quotes. */
export function tokenIn(pasted: string): string {
  const linked = /#(token=[^\s"'<>]*)/.exec(pasted)?.[1];
  if (linked) return new URLSearchParams(linked.replaceAll("+", "%2B")).get("token")!;
  return pasted.replace(/^.*(Bearer |MFMASIM_TOKEN=)/i, "").replace(/^[\s"']+|[\s"']+$/g, "");
}

export function signIn(token: string) {
  sessionStorage.setItem(TOKEN_KEY, token);
  session.set({ token });
}

export function dropToken(refusal?: string) {
  sessionStorage.removeItem(TOKEN_KEY);
  session.set({ token: null, refusal });
}

type Message = { kind: "ask" } | { kind: "offer"; token: string } | { kind: "sign-out" };

const tabs = new BroadcastChannel(TOKEN_KEY);
const tell = (message: Message) => tabs.postMessage(message);

export function signOut() {
  dropToken();
  tell({ kind: "sign-out" });
}

export function shareToken() {
  let asking = session.value.token === null;
  tabs.onmessage = ({ data }: MessageEvent<Message>) => {
    const { token } = session.value;
    if (data.kind === "ask" && token !== null) tell({ kind: "offer", token });
    if (data.kind === "sign-out") dropToken();
    if (data.kind === "offer" && asking) {
      asking = false;
      if (token === null) signIn(data.token);
    }
  };
  if (asking) tell({ kind: "ask" });
}
