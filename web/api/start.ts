// Starts a sweep once, however often it is asked for. Until a reply has come, the same file is sent with the same
// idempotency key, even after a reload.
import { send } from "./client";
import type { Sweep, SweepFile } from "./types";

/** After so long without a try, a start is a new one and not another try. */
const RETRY_WITHIN_MS = 10 * 60_000;

interface Try {
  key: string;
  at: number;
}

/** crypto.randomUUID is missing over plain HTTP to another host. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export async function startSweep(file: SweepFile): Promise<Sweep> {
  const unanswered = `mfmasim-start ${JSON.stringify(file)}`;
  const last = JSON.parse(sessionStorage.getItem(unanswered) ?? "null") as Try | null;
  const isRetry = last && Date.now() - last.at < RETRY_WITHIN_MS;
  const key = isRetry ? last.key : newKey();
  sessionStorage.setItem(unanswered, JSON.stringify({ key, at: Date.now() }));
  const sweep = await send<Sweep>("POST", "/sweeps", file, { headers: { "Idempotency-Key": key } });
  sessionStorage.removeItem(unanswered);
  // Whoever cancelled the first has seen it, and means another.
  return isRetry && sweep.counts.cancelled > 0 ? startSweep(file) : sweep;
}
