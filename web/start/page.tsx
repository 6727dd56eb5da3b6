// The start page: the sweeps, the workers, and studies to begin with.
import { get } from "../api/client";
import { liveSweeps } from "../api/feed";
import type { Page, SweepSummary } from "../api/types";
import { useLoad } from "../api/use-load";
import { choose, useLocation, useTitle } from "../shell/location";
import { useStore } from "../shell/store";
import { when } from "../text/numbers";
import { Icon } from "../ui/icon";
import { Pending } from "../ui/notice";
import { ProgressBar, progressText, State } from "../ui/progress";
import { Examples } from "./examples";
import { QueuePanel } from "./queue";

const SWEEPS_AT_FIRST = 50;
const SWEEPS_MAX = 10_000;

function SweepRow({ sweep }: { sweep: SweepSummary }) {
  return (
    <tr>
      <td class="sweep-name">
        <a href={`/sweeps/${sweep.id}`}>{sweep.name}</a>
        <small>
          #{sweep.id} · {when(sweep.created)}
        </small>
      </td>
      <td class="sweep-owner">{sweep.owner}</td>
      <td>
        <State sweep={sweep} />
      </td>
      <td class="sweep-progress">
        {sweep.state !== "done" && <ProgressBar sweep={sweep} />}
        <small>{progressText(sweep)}</small>
      </td>
    </tr>
  );
}

function SweepTable({ sweeps, onMore }: { sweeps: SweepSummary[]; onMore?: () => void }) {
  return (
    <section class="card flush">
      <table class="list sweeps">
        <thead>
          <tr>
            {["Sweep", "Owner", "State", "Progress"].map((heading) => (
              <th>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sweeps.map((sweep) => (
            <SweepRow key={sweep.id} sweep={sweep} />
          ))}
        </tbody>
      </table>
      {onMore && (
        <button class="quiet more" onClick={onMore}>
          Show older sweeps
        </button>
      )}
    </section>
  );
}

export function StartPage() {
  useTitle("Sweeps");
  const wanted = Number(useLocation().searchParams.get("sweeps")) || 0;
  const limit = Math.min(Math.max(Math.round(wanted), SWEEPS_AT_FIRST), SWEEPS_MAX);
  const { value: page, error } = useLoad(
    (signal) => get<Page<SweepSummary>>(`/sweeps?limit=${limit}`, signal),
    `${limit}`,
  );
  const live = useStore(liveSweeps);
  if (!page) return <Pending error={error} />;

  const byId = new Map([...page.items.map((sweep) => [sweep.id, sweep] as const), ...live]);
  const sweeps = [...byId.values()].filter((sweep) => sweep !== null).sort((a, b) => b.id - a.id);
  const showMore = page.next !== null && limit < SWEEPS_MAX ? () => choose({ sweeps: `${4 * limit}` }) : undefined;
  return (
    <>
      <div class="page-head">
        <div>
          <h1>{sweeps.length ? "Sweeps" : "No sweeps yet"}</h1>
          <p class="muted">A sweep runs workloads on many GPU designs, to show what each change buys and costs.</p>
        </div>
        <a class="button primary" href="/sweeps/new">
          <Icon name="plus" /> New sweep
        </a>
      </div>
      <div class="with-side">
        <div class="stack">
          {sweeps.length > 0 && <SweepTable sweeps={sweeps} onMore={showMore} />}
          <Examples open={sweeps.length === 0} />
        </div>
        <QueuePanel />
      </div>
    </>
  );
}
