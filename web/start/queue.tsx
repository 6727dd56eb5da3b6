// The queue and the workers that serve it.
import { getAll } from "../api/client";
import { queue } from "../api/feed";
import type { Worker } from "../api/types";
import { useLoad } from "../api/use-load";
import { useStore } from "../shell/store";
import { count, plural } from "../text/numbers";
import { quantity } from "../text/units";
import { Notice } from "../ui/notice";

export function NoWorkers() {
  return useStore(queue)?.workers === 0 ? (
    <Notice kind="warning">
      No worker is connected, so jobs will wait. <code>mfmasim worker</code> starts one.
    </Notice>
  ) : null;
}

function WorkerRow({ worker }: { worker: Worker }) {
  const busy = Math.min(worker.leases, worker.slots);
  return (
    <li>
      <span class="clip">{worker.name}</span>
      <small>
        {busy} of {plural(worker.slots, "slot")} busy
      </small>
      <div class="progress">
        <span class="done" style={{ width: `${(100 * busy) / Math.max(worker.slots, 1)}%` }} />
      </div>
    </li>
  );
}

export function QueuePanel() {
  const now = useStore(queue);
  const workers = useLoad((signal) => getAll<Worker>("/workers", signal), "workers", now).value ?? [];
  if (!now) return null;
  const figures = { Running: now.running, Queued: now.queued, Paused: now.paused };
  return (
    <aside class="card stack">
      <h2>Jobs</h2>
      <dl class="figures">
        {Object.entries(figures).map(([name, jobs]) => (
          <div>
            <dt>{name}</dt>
            <dd>{count(jobs)}</dd>
          </div>
        ))}
      </dl>
      <h2>Workers</h2>
      <NoWorkers />
      {workers.length > 0 && (
        <ul class="workers">
          {workers.map((worker) => (
            <WorkerRow key={worker.name} worker={worker} />
          ))}
        </ul>
      )}
      <Notice kind="error">{now.disk_full && "The server's disk is full, so it refuses new work."}</Notice>
      <small>The store holds {quantity(now.database_bytes, "bytes")}.</small>
    </aside>
  );
}
