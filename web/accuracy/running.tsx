// Runs the cases that have no figure on the server's model yet. Each is one or two ordinary jobs, whose results are kept.
import { get, isUnderWay, post } from "../api/client";
import type { Case, CaseRun, User } from "../api/types";
import { NoWorkers } from "../start/queue";
import { count, plural } from "../text/numbers";
import { Action } from "../ui/action";
import { Notice } from "../ui/notice";
import { isPending } from "./figures";

/** Behind all other work of their owner's. */
const PRIORITY = -1000;

const runsOf = (cases: Case[]) => cases.flatMap(({ runs = [] }) => runs);
const isWanted = (run: CaseRun) => run.state !== "done" && !isUnderWay(run);

export const anyUnderWay = (cases: Case[]) => runsOf(cases).some(isUnderWay);

/** Cases may share a run. */
async function submit(cases: Case[]) {
  const wanted = runsOf(cases).filter(isWanted);
  for (const job of new Map(wanted.map(({ request }) => [JSON.stringify(request), request])).values())
    await post("/jobs", { ...job, priority: PRIORITY });
}

async function cancel(cases: Case[]) {
  const user = await get<User>("/me");
  const underWay = runsOf(cases).filter(isUnderWay);
  const own = underWay.filter(({ owner }) => owner === user.name || user.role === "admin");
  for (const job of new Set(own.map(({ job }) => job).reverse())) await post(`/jobs/${job}/cancel`);
  if (own.length < underWay.length) throw new Error("Some of these jobs are another user's, and go on.");
}

interface Props {
  cases: Case[];
  onChange: () => void;
}

/** Nothing, if none of the cases is left to run. */
export function RunCases({ cases, onChange, text, ...look }: Props & { text: string; class?: string; label?: string }) {
  return runsOf(cases).some(isWanted) ? (
    <Action {...look} act={() => submit(cases).finally(onChange)} busyText="Queueing…">
      {text}
    </Action>
  ) : null;
}

export function Running({ cases, onChange }: Props) {
  const [pending, failed] = [cases.filter(isPending), cases.filter(({ failure }) => failure)];
  if (pending.length + failed.length === 0) return null;
  const done = cases.length - pending.length - failed.length;
  const heldOut = cases.filter(({ held_out }) => held_out);
  return (
    <section class="card stack" aria-label="Cases to run">
      <header>
        <h2 role="status">
          {count(done)} of {plural(cases.length, "case")} {done === 1 ? "has" : "have"} run on this model
        </h2>
        <small>
          {done > 0 ? "The errors below are of those alone. The others" : "They"} run as jobs behind your sweeps, and
          their results are kept. All together take tens of CPU-minutes.
        </small>
      </header>
      <div class="progress">
        <span style={{ width: `${(100 * done) / cases.length}%` }} />
      </div>
      <Notice kind="error">
        {failed[0] && `${plural(failed.length, "case")} could not run, such as ${failed[0].name}: ${failed[0].failure}`}
      </Notice>
      {anyUnderWay(cases) && <NoWorkers />}
      <div class="row">
        <RunCases class="primary" text="Run the held-out cases" cases={heldOut} onChange={onChange} />
        <RunCases text="Run all the rest" cases={cases} onChange={onChange} />
        {anyUnderWay(cases) && (
          <Action key="cancel" act={() => cancel(cases).finally(onChange)} busyText="Cancelling…">
            Cancel their jobs
          </Action>
        )}
      </div>
    </section>
  );
}
