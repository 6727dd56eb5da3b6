// One stream of server-sent events keeps sweeps and the queue up to date, and is how the dashboard knows that it is
// connected. It is read with fetch, because EventSource cannot send a token. A hidden tab closes it, because a browser
// allows all its tabs six connections to a server.
import { Store } from "../shell/store";
import { ApiError, request, sleep } from "./client";
import { isSilent, keepFeelingPulse } from "./pulse";
import { dropToken } from "./token";
import type { Queue, SweepSummary } from "./types";

const RETRY_MS = 1500;
const SILENCE_MS_MAX = 30_000; // the server speaks every 10 seconds

/** Counts connections. What was loaded under an earlier one may be out of date. */
export const epoch = new Store(0);
export const isLost = new Store(false);
export const queue = new Store<Queue | null>(null);

/** The sweeps that have been active under this connection; null for a deleted one. */
export const liveSweeps = new Store<ReadonlyMap<number, SweepSummary | null>>(new Map());

function take(message: string) {
  const [, event, text] = /^event: (\w+)\ndata: (.*)$/s.exec(message) ?? [];
  if (!text) return;
  const data: unknown = JSON.parse(text);
  if (event === "queue") return queue.set(data as Queue);
  const sweep = data as SweepSummary;
  liveSweeps.set(new Map(liveSweeps.value).set(sweep.id, event === "deleted" ? null : sweep));
}

async function listen(signal: AbortSignal) {
  const reader = (await request("/events", { signal })).body!.pipeThrough(new TextDecoderStream()).getReader();
  liveSweeps.set(new Map());
  isLost.set(false);
  epoch.set(epoch.value + 1);
  for (let rest = ""; ;) {
    const watchdog = setTimeout(() => void reader.cancel(), SILENCE_MS_MAX);
    const { value, done } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    const messages = (rest + value).split("\n\n");
    rest = messages.pop()!;
    messages.forEach(take);
  }
}

async function keepListening(signal: AbortSignal) {
  while (!signal.aborted) {
    await listen(signal).catch((error) => {
      if (error instanceof ApiError && error.status === 403) dropToken(error.message);
      else if (!signal.aborted) isLost.set(true);
    });
    await sleep(RETRY_MS);
  }
}

/** Returns the function that ends it. */
export function openFeed() {
  let current = new AbortController();
  function restart() {
    current.abort();
    current = new AbortController();
    isSilent.set(false);
    if (!document.hidden) void Promise.all([keepListening(current.signal), keepFeelingPulse(current.signal)]);
  }
  restart();
  document.addEventListener("visibilitychange", restart);
  return () => {
    document.removeEventListener("visibilitychange", restart);
    current.abort();
    epoch.set(0);
    isLost.set(false);
  };
}
