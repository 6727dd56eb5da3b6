// Starts a sweep once, however often it is asked for. Until a reply has come, the same file is sent with the same
// idempotency key, even after a reload.
import { send } from "./client";
import type { Sweep, SweepFile } from "./types";

/** crypto.randomUUID is missing over plain HTTP to another host. */
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export async function startSweep(file: SweepFile): Promise<Sweep> {
  const unanswered = `mfmasim-start ${JSON.stringify(file)}`;
  const key = sessionStorage.getItem(unanswered) ?? newKey();
  sessionStorage.setItem(unanswered, key);
  const sweep = await send<Sweep>("POST", "/sweeps", file, { headers: { "Idempotency-Key": key } });
  sessionStorage.removeItem(unanswered);
  return sweep;
}
