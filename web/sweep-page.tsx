// One sweep: what it runs, its progress, a plot and the table.
import { useEffect, useState } from "preact/hooks";
import { request, type Sweep, type Value } from "./api";
import { when } from "./format";
import { useSweep } from "./live";
import { follow } from "./location";
import { PlotCard } from "./plot/card";
import { ResultsTable } from "./results-table";
import { Progress, StateBadge, Trouble } from "./status";

/** What all of the sweep's designs have in common. */
function fixedSettings({ definition }: Sweep): string[] {
  const { gpu, set, space, workloads } = definition;
  const list = (settings: Record<string, Value>, prefix = "") =>
    Object.entries(settings)
      .filter(([key]) => !(prefix + key in space))
      .map(([key, value]) => `${key}=${value}`);
  const chip = [...("gpu" in space ? [] : [gpu.base]), ...list({ ...gpu.set, ...set })];
  const work = workloads.map(({ label, params }) => [label, ...list(params, "param.")].join(" "));
  return [chip.join(" "), ...work].filter(Boolean);
}

/** A plain link could not carry the token. */
async function downloadCsv(id: number) {
  const response = await request(`/sweeps/${id}/results?format=csv`);
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = `sweep-${id}.csv`;
  link.click();
  URL.revokeObjectURL(link.href);
}

function Heading({ sweep, onError }: { sweep: Sweep; onError: (error?: Error) => void }) {
  return (
    <div class="heading">
      <div>
        <h1>
          <span class="name">{sweep.name}</span> <StateBadge sweep={sweep} />
        </h1>
        <p class="muted">{[...fixedSettings(sweep), when(sweep.created)].join(" · ")}</p>
      </div>
      <Progress sweep={sweep} />
      <button onClick={() => void downloadCsv(sweep.id).then(() => onError(), onError)}>Download CSV</button>
    </div>
  );
}

export function SweepPage(props: { id: string; choices: URLSearchParams; onRefused: () => void }) {
  const { data, error } = useSweep(props.id);
  const [downloadError, setDownloadError] = useState<Error>();
  const name = data?.sweep.name ?? "Sweep";
  useEffect(() => void (document.title = `${name} · mfmasim`), [name]);
  return (
    <>
      <a class="back" href="/" onClick={follow}>
        ← All sweeps
      </a>
      <Trouble error={error ?? downloadError} onRefused={props.onRefused} />
      {data && <Heading sweep={data.sweep} onError={setDownloadError} />}
      {data?.sweep.error && <p class="notice">{data.sweep.error}</p>}
      {data?.rows.length === 0 && (
        <p class="card padded muted">
          {data.sweep.state === "done" ? "This sweep has no results." : "Results will appear here as jobs finish."}
        </p>
      )}
      {!!data?.rows.length && (
        <>
          <PlotCard {...data} choices={props.choices} />
          <ResultsTable {...data} sort={props.choices.get("sort") ?? "job"} />
        </>
      )}
    </>
  );
}
