// The first page: every sweep, newest first.
import { useEffect, useState } from "preact/hooks";
import type { SweepSummary } from "./api";
import { when } from "./format";
import { useSweeps } from "./live";
import { follow } from "./location";
import { Progress, StateBadge, Trouble } from "./status";

const PAGE = 100;
const EXAMPLE = `echo '{"workloads": ["gemm"], "space": {"mfma.cores_per_cu": [2, 4, 8]}}' > sweep.json
mfmasim sweep sweep.json --server ${location.origin}`;

function SweepRow({ sweep }: { sweep: SweepSummary }) {
  return (
    <tr>
      <td class="number muted">{sweep.id}</td>
      <td class="name">
        <a href={`/sweeps/${sweep.id}`} onClick={follow}>
          {sweep.name}
        </a>
      </td>
      <td>
        <StateBadge sweep={sweep} />
      </td>
      <td>
        <Progress sweep={sweep} />
      </td>
      <td class="muted">{when(sweep.created)}</td>
    </tr>
  );
}

export function SweepList({ onRefused }: { onRefused: () => void }) {
  const [limit, setLimit] = useState(PAGE);
  const { data, error } = useSweeps(limit);
  useEffect(() => void (document.title = "Sweeps · mfmasim"), []);
  return (
    <>
      <h1>Sweeps</h1>
      <Trouble error={error} onRefused={onRefused} />
      {data?.items.length === 0 && (
        <section class="card padded">
          <p>No sweeps yet. Submit one from a terminal, and it will appear here:</p>
          <pre>{EXAMPLE}</pre>
        </section>
      )}
      {!!data?.items.length && (
        <section class="card scrolls">
          <table class="sweeps">
            <thead>
              <tr>
                <th class="number">#</th>
                <th>Name</th>
                <th>State</th>
                <th>Progress</th>
                <th>Submitted</th>
              </tr>
            </thead>
            <tbody>
              {data.items.map((sweep) => (
                <SweepRow key={sweep.id} sweep={sweep} />
              ))}
            </tbody>
          </table>
        </section>
      )}
      {data?.next && <button onClick={() => setLimit(limit + PAGE)}>Show older sweeps</button>}
    </>
  );
}
