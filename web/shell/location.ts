// The URL is the view's state: the path picks the page, and the query holds its choices.
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";
import { tokenIn } from "../api/token";
import { isRepeatedClick } from "../ui/click";
import { leavePlace, returnToPlace } from "./place";
import { Store, useStore } from "./store";

const REST_MS = 150;

const address = new Store(location.href);
const lastQueries = new Map<string, string>();

function announce() {
  lastQueries.set(location.pathname, location.search);
  address.set(location.href);
}

/** A page with the choices that it had when it was left. */
export const asLeft = (path: string) => path + (lastQueries.get(path) ?? "");

function arrive() {
  announce();
  visits.set(visits.value + 1);
}

const pageOf = ({ pathname, search }: URL | Location) => pathname + search;

addEventListener("popstate", () => {
  leavePlace(pageOf(new URL(address.value)));
  arrive();
  returnToPlace(pageOf(location));
});

/** Going to the page that is open only scrolls to its top. */
export function go(href: string) {
  leavePlace(pageOf(location));
  scrollTo(0, 0);
  if (href === pageOf(location)) return;
  history.pushState(null, "", href);
  arrive();
}

/** Follows plain clicks on the dashboard's own links without loading the page again. A crumb is a way back. */
export function followLinks() {
  addEventListener("click", (event) => {
    const link = (event.target as Element).closest("a");
    const href = link?.getAttribute("href");
    if (!href?.startsWith("/") || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (isRepeatedClick(event)) return;
    go(href);
    if (link!.matches(".crumb")) returnToPlace(href);
  });
}

/** Counts the pages that have been gone to, for a page that keeps its own state and must start afresh at each. */
export const visits = new Store(0);

/** For such a page to keep its state in the address. */
export const restate = (href: string) => history.replaceState(null, "", href);

/** Changes the query. Null takes a key out. */
export function choose(changes: Record<string, string | null>) {
  const url = new URL(location.href);
  for (const [key, value] of Object.entries(changes))
    if (value === null) url.searchParams.delete(key);
    else url.searchParams.set(key, value);
  history.replaceState(null, "", url);
  announce();
}

export function useLocation(): URL {
  const href = useStore(address);
  return useMemo(() => new URL(href), [href]);
}

/** A choice that may change many times a second. Browsers refuse to rewrite the URL so often, so it follows at rest. */
export function useRestlessChoice(key: string) {
  const settled = useLocation().searchParams.get(key);
  const [moving, setMoving] = useState<string>();
  useLayoutEffect(() => {
    if (moving === undefined) return;
    const timer = setTimeout(() => {
      choose({ [key]: moving || null });
      setMoving(undefined);
    }, REST_MS);
    return () => clearTimeout(timer);
  }, [moving]);
  return [moving ?? settled, setMoving] as const;
}

export function useTitle(title: string | undefined) {
  useEffect(() => void (document.title = title ? `${title} · mfmasim` : "mfmasim"), [title]);
}

/** Takes the token of a sign-in link out of the address, so that a copied URL does not carry it. */
export function takeTokenFromLink(): string | null {
  const token = location.hash.startsWith("#token=") ? tokenIn(location.hash) : null;
  if (token !== null) history.replaceState(null, "", pageOf(location));
  announce();
  return token;
}
