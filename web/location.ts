// The URL is the view's state: the path picks the page, and the query holds its choices.
import { useEffect, useState } from "preact/hooks";

function announce() {
  dispatchEvent(new PopStateEvent("popstate"));
}

/** Follows a plain click on a link without loading the page again. */
export function follow(event: MouseEvent & { currentTarget: HTMLAnchorElement }) {
  if (event.button !== 0 || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", event.currentTarget.href);
  scrollTo(0, 0);
  announce();
}

export function choose(key: string, value: string) {
  const url = new URL(location.href);
  url.searchParams.set(key, value);
  history.replaceState(null, "", url);
  announce();
}

export function useLocation(): URL {
  const [href, setHref] = useState(location.href);
  useEffect(() => {
    const update = () => setHref(location.href);
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return new URL(href);
}

/** Takes the token of a sign-in link out of the address, so that a copied URL does not carry it. */
export function takeTokenFromLink(): string | null {
  const token = new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token;
}
