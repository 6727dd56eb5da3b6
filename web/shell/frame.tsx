// The bar at the top of every page, and the notice of a lost connection.
import { isLost } from "../api/feed";
import { isSilent } from "../api/pulse";
import { signOut } from "../api/token";
import type { User } from "../api/types";
import { Icon } from "../ui/icon";
import { useLocation } from "./location";
import { useStore } from "./store";
import { isDark, switchTheme } from "./theme";

function Navigation() {
  const { pathname } = useLocation();
  const here = ["/sweeps/new", "/accuracy"].includes(pathname) ? pathname : "/";
  const link = (href: string, text: string) => (
    <a href={href} aria-current={href === here ? "page" : undefined}>
      {text}
    </a>
  );
  return (
    <nav aria-label="Pages">
      {link("/", "Sweeps")}
      {link("/sweeps/new", "New sweep")}
      {link("/accuracy", "Accuracy")}
    </nav>
  );
}

export function TopBar({ signedIn, user }: { signedIn: boolean; user?: User }) {
  const dark = useStore(isDark);
  const themeLabel = dark ? "Light theme" : "Dark theme";
  return (
    <header class="top">
      <a class="brand" href="/">
        <img src="/assets/icon.svg" alt="" />
        mfmasim
      </a>
      {signedIn && <Navigation />}
      <span class="spacer" />
      {user && <span class="muted clip user">{user.name}</span>}
      <button class="quiet" aria-label={themeLabel} title={themeLabel} onClick={switchTheme}>
        <Icon name={dark ? "sun" : "moon"} />
      </button>
      {signedIn && (
        <button class="quiet" onClick={signOut}>
          Sign out
        </button>
      )}
    </header>
  );
}

export function LostConnection() {
  return [useStore(isLost), useStore(isSilent)].includes(true) ? (
    <p class="lost" role="alert">
      The server is not answering, so what you see may be out of date. Trying again…
    </p>
  ) : null;
}
