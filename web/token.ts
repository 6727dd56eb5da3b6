// The token lasts only as long as a tab, so that whoever next listens on this port finds none stored. A new tab gets it
// from one that is open.

const TOKEN_KEY = "mfmasim-token";

export const storedToken = () => sessionStorage.getItem(TOKEN_KEY);

export function storeToken(token: string | null) {
  if (token === null) sessionStorage.removeItem(TOKEN_KEY);
  else sessionStorage.setItem(TOKEN_KEY, token);
}

type Message = { kind: "ask" } | { kind: "offer"; token: string } | { kind: "sign-out" };

const tabs = new BroadcastChannel(TOKEN_KEY);
const tell = (message: Message) => tabs.postMessage(message);

export const signOutOtherTabs = () => tell({ kind: "sign-out" });

/** Calls back when another tab signs this one in or out. Returns the function that ends that. */
export function shareToken(onToken: (token: string | null) => void) {
  let asking = storedToken() === null;
  tabs.onmessage = ({ data }: MessageEvent<Message>) => {
    const token = storedToken();
    if (data.kind === "ask" && token !== null) tell({ kind: "offer", token });
    if (data.kind === "sign-out") onToken(null);
    if (data.kind === "offer" && asking) {
      asking = false;
      if (token === null) onToken(data.token);
    }
  };
  if (asking) tell({ kind: "ask" });
  return () => (tabs.onmessage = null);
}
