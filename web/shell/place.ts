// Where each page was scrolled to when it was left. A browser would restore that at once, before the page has loaded.
const PATIENCE_MS = 10_000;
const USER_EVENTS = ["wheel", "pointerdown", "keydown"];

/** The page is held by the card in the middle of the window, since those above may come back with another height. */
interface Place {
  card: number;
  cardTop: number;
  scrollY: number;
  offsets: ScrollToOptions[];
}

const places = new Map<string, Place>();
let stopReturning = () => {};

const cardTops = () => [...document.querySelectorAll("main .card")].map((card) => card.getBoundingClientRect().top);
const scrollers = () => [...document.querySelectorAll(".virtual, .scrolls")];

history.scrollRestoration = "manual";
for (const name of USER_EVENTS) addEventListener(name, () => stopReturning(), { passive: true });

export function leavePlace(page: string) {
  stopReturning();
  const tops = cardTops();
  const card = scrollY ? tops.map((top) => top < innerHeight / 2).lastIndexOf(true) : -1;
  const offsets = scrollers().map(({ scrollTop, scrollLeft }) => ({ top: scrollTop, left: scrollLeft }));
  places.set(page, { card, cardTop: tops[card] ?? 0, scrollY, offsets });
}

function scrollToPlace(place: Place) {
  const top = cardTops()[place.card];
  scrollTo(0, top === undefined ? place.scrollY : scrollY + top - place.cardTop);
  scrollers().forEach((scroller, i) => scroller.scrollTo(place.offsets[i]));
}

/** Follows the page as it fills in, until the user moves. */
export function returnToPlace(page: string) {
  const place = places.get(page);
  if (!place) return scrollTo(0, 0);
  const observer = new ResizeObserver(() => scrollToPlace(place));
  observer.observe(document.body);
  stopReturning = () => observer.disconnect();
  setTimeout(stopReturning, PATIENCE_MS);
}
