// The dashboard's entry: signing in, and the choice of page.
import { render } from "preact";
import { useEffect } from "preact/hooks";
import { AccuracyPage } from "./accuracy/page";
import { get } from "./api/client";
import { epoch, openFeed } from "./api/feed";
import { session, shareToken, signIn } from "./api/token";
import type { User } from "./api/types";
import { useLoad } from "./api/use-load";
import { DesignPage } from "./design/page";
import { FormPage } from "./form/page";
import { SweepPage } from "./results/page";
import { LostConnection, TopBar } from "./shell/frame";
import { followLinks, takeTokenFromLink, useLocation, useTitle, visits } from "./shell/location";
import { SignIn } from "./shell/sign-in";
import { useStore } from "./shell/store";
import { StartPage } from "./start/page";
import { Pending } from "./ui/notice";

function NoSuchPage() {
  useTitle("No such page");
  return <Pending error={`There is no page at ${location.pathname}`} />;
}

function Page({ user }: { user: User }) {
  const { pathname, searchParams } = useLocation();
  const visit = useStore(visits);
  const path = pathname.replace(/\/+$/, "");
  const [, kind, id = ""] = /^\/(sweeps|jobs)\/([^/]+)$/.exec(path) ?? [];
  if (path === "" || path === "/sweeps") return <StartPage />;
  if (path === "/accuracy") return <AccuracyPage />;
  if (path === "/sweeps/new") return <FormPage key={visit} />;
  if (kind === "jobs") return <DesignPage key={`${id} ${searchParams.get("against")}`} id={id} />;
  return kind ? <SweepPage key={id} id={id} user={user} /> : <NoSuchPage />;
}

/** Pages load once the feed is open, so that no change falls between the two. */
function SignedIn() {
  useEffect(openFeed, []);
  const connected = useStore(epoch) > 0;
  const user = useLoad(async (signal) => (connected ? get<User>("/me", signal) : undefined), "me").value;
  return (
    <>
      <TopBar signedIn user={user} />
      <LostConnection />
      <main>{user && <Page user={user} />}</main>
    </>
  );
}

function App() {
  const { token, refusal } = useStore(session);
  if (token !== null) return <SignedIn key={token} />;
  return (
    <>
      <TopBar signedIn={false} />
      <main>
        <SignIn refusal={refusal} />
      </main>
    </>
  );
}

function signInFromLink() {
  const token = takeTokenFromLink();
  if (token !== null) signIn(token);
}

signInFromLink();
addEventListener("hashchange", signInFromLink);
shareToken();
followLinks();
render(<App />, document.body);
