// A sweep's page. It loads the rows again as they come, and hands every part the same designs and selection.
import { useMemo, useState } from "preact/hooks";
import { get } from "../api/client";
import { liveSweeps } from "../api/feed";
import type { Analysis, Sweep, User } from "../api/types";
import { useLoad } from "../api/use-load";
import { OnlyDesign } from "../design/page";
import { useLocation, useTitle } from "../shell/location";
import { useStore } from "../shell/store";
import { Empty, Pending } from "../ui/notice";
import { DesignTable } from "./design-table";
import { Doubts } from "./doubts";
import { fixedText } from "./fixed";
import { SweepHeader } from "./header";
import { Headlines } from "./headlines";
import { Plots } from "./plots";
import { Failures, Warnings } from "./remarks";
import { RobustnessReport } from "./robustness";
import { filterKeys, select } from "./selection";
import { loadStock, type Stock } from "./stock";
import { Study } from "./study";
import { loadTable, type Table, wantedColumns } from "./table";
import { Toolbar, WorkloadChoice } from "./toolbar";
import { WhatIf } from "./what-if";

interface Data {
  table: Table;
  stock: Stock;
  analysis: Analysis;
}

async function loadData(sweep: Sweep, columns: string[], signal: AbortSignal): Promise<Data> {
  const [table, stock, analysis] = await Promise.all([
    loadTable(sweep, columns, signal),
    loadStock(sweep, signal),
    get<Analysis>(`/sweeps/${sweep.id}/analysis`, signal),
  ]);
  return { table, stock, analysis };
}

function Results({ sweep, data, onStockSimulated }: { sweep: Sweep; data: Data; onStockSimulated: () => void }) {
  const query = useLocation().searchParams;
  const workload = Math.max(
    sweep.definition.workloads.findIndex(({ label }) => label === query.get("workload")),
    0,
  );
  const relative = query.has("relative");
  const study = useMemo(
    () => new Study(sweep, data.table, data.stock, workload, relative),
    [sweep, data, workload, relative],
  );
  const filters = JSON.stringify(filterKeys(query).map((key) => [key, query.get(key)]));
  const view = { study, query, selection: useMemo(() => select(study, query), [study, filters]) };
  const [{ anyDone }, fixed] = [study, fixedText(study)];
  if (study.axes.length === 0)
    return (
      <>
        <WorkloadChoice study={study} />
        {study.length ? <OnlyDesign job={study.job(0)} /> : <Empty title="This workload has no result yet" />}
      </>
    );
  return (
    <>
      {fixed && <p class="fixed">{fixed}</p>}
      <Failures sweep={sweep} remarks={data.table.failures} open={!anyDone} />
      <Warnings sweep={sweep} remarks={data.table.warnings} />
      {anyDone && <Headlines {...view} onSimulated={onStockSimulated} />}
      <Doubts {...view} />
      <Toolbar {...view} />
      {anyDone && <Plots {...view} analysis={data.analysis} />}
      {anyDone && <WhatIf study={study} />}
      <DesignTable {...view} />
    </>
  );
}

/** `sweep` is as it was loaded, and `now` follows the feed. Only new rows redraw the results. */
function LoadedSweep({ sweep, now }: { sweep: Sweep; now: Sweep }) {
  const columns = wantedColumns(sweep, useLocation().searchParams);
  const [stockRuns, setStockRuns] = useState(0);
  const version = [now.state === "done", now.counts.done, now.counts.failed, now.retries, stockRuns].join();
  const { value: data, error } = useLoad((signal) => loadData(sweep, columns, signal), columns.join(), version);
  const onStockSimulated = () => setStockRuns((runs) => runs + 1);
  const results = useMemo(
    () => data && <Results sweep={sweep} data={data} onStockSimulated={onStockSimulated} />,
    [sweep, data],
  );
  if (!data) return <Pending error={error} />;
  if (data.table.columns.get("design")!.some((design) => design >= 0)) return results!;
  return now.state === "done" && now.counts.cancelled ? (
    <Empty title="No results">The sweep was cancelled before any design finished. Retry queues its jobs again.</Empty>
  ) : (
    <Empty title="No results yet">Results will appear here as designs finish.</Empty>
  );
}

export function SweepPage({ id, user }: { id: string; user: User }) {
  const { value: sweep, error } = useLoad((signal) => get<Sweep>(`/sweeps/${id}`, signal), id);
  const live = useStore(liveSweeps).get(Number(id));
  useTitle(sweep?.name);
  if (!sweep || live === null) return <Pending error={live === null ? "This sweep has been deleted" : error} />;
  const now = { ...sweep, ...live };
  return (
    <>
      <SweepHeader sweep={now} user={user} />
      {sweep.definition.robustness ? <RobustnessReport sweep={now} /> : <LoadedSweep sweep={sweep} now={now} />}
    </>
  );
}
