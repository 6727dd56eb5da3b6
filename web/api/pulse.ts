// Notices a server that has stopped answering but keeps its connections open, which no request would report.
import { Store } from "../shell/store";
import { sleep } from "./client";

const PAUSE_MS = 3000;
const LATE_MS = 4000;

/** A request that the network has lost would never be answered. */
const GIVE_UP_MS = 15_000;

export const isSilent = new Store(false);

export async function keepFeelingPulse(signal: AbortSignal) {
  for (await sleep(PAUSE_MS); !signal.aborted; await sleep(PAUSE_MS)) {
    const late = setTimeout(() => signal.aborted || isSilent.set(true), LATE_MS);
    const reply = await fetch("/healthz", { signal: AbortSignal.timeout(GIVE_UP_MS) }).catch(() => null);
    clearTimeout(late);
    if (reply) isSilent.set(false);
  }
}
