// The dashboard's frame: signing in, and the choice of page.
import { render } from "preact";
import { useEffect, useState } from "preact/hooks";
import { follow, takeTokenFromLink, useLocation } from "./location";
import { SignIn } from "./sign-in";
import { SweepList } from "./sweep-list";
import { SweepPage } from "./sweep-page";
import { shareToken, signOutOtherTabs, storedToken, storeToken } from "./token";

function App() {
  const url = useLocation();
  const [token, setToken] = useState(storedToken);
  const [refused, setRefused] = useState(false);

  function changeToken(next: string | null, wasRefused = false) {
    storeToken(next);
    setToken(next);
    setRefused(wasRefused);
  }

  function signOut() {
    changeToken(null);
    signOutOtherTabs();
  }

  useEffect(() => shareToken(changeToken), []);
  useEffect(() => {
    const signInFromLink = () => {
      const linked = takeTokenFromLink();
      if (linked !== null) changeToken(linked);
    };
    addEventListener("hashchange", signInFromLink);
    return () => removeEventListener("hashchange", signInFromLink);
  }, []);

  const sweep = /^\/sweeps\/([^/]+)$/.exec(url.pathname)?.[1];
  const onRefused = () => changeToken(null, true);
  return (
    <>
      <header class="top">
        <a class="brand" href="/" onClick={follow}>
          <img src="/assets/icon.svg" alt="" />
          mfmasim
        </a>
        {token !== null && (
          <button class="quiet" onClick={signOut}>
            Sign out
          </button>
        )}
      </header>
      <main key={token}>
        {token === null ? (
          <SignIn refused={refused} onToken={changeToken} />
        ) : sweep ? (
          <SweepPage key={sweep} id={sweep} choices={url.searchParams} onRefused={onRefused} />
        ) : (
          <SweepList onRefused={onRefused} />
        )}
      </main>
    </>
  );
}

storeToken(takeTokenFromLink() ?? storedToken());
render(<App />, document.body);
