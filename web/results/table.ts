// A sweep's rows as typed columns. Marks change with every new row, so the columns are always loaded whole.
import { get, request, resultsPath } from "../api/client";
import type { Page, Sweep, WholeRow } from "../api/types";

/** A larger sweep loads only the columns that are in use. */
const ALL_COLUMNS_JOBS_MAX = 5000;
const FAILURES_MAX = 10_000;

/** Every row may have the same, and all of them would take longer to load than the figures. */
const WARNED_MAX = 1000;

/** Indices into the `values` of the columns `state` and `mode`. */
export const [DONE, FAILED] = [0, 1];
export const EXACT = 0;

/** Why a job failed, or one of its warnings. */
export interface Remark extends Pick<WholeRow, "job" | "design" | "workload"> {
  text: string;
}

export interface Remarks {
  items: Remark[];
  /** False if there are more. */
  isWhole: boolean;
}

const NO_REMARKS: Remarks = { items: [], isWhole: true };

export interface Table {
  length: number;
  columns: Map<string, Float64Array>;
  failures: Remarks;
  warnings: Remarks;
}

export function wantedColumns(sweep: Sweep, query: URLSearchParams): string[] {
  const all = sweep.jobs <= ALL_COLUMNS_JOBS_MAX || query.has("wide");
  const named = new Set([...query].flatMap(([key, value]) => [key.replace(/^f\./, ""), value.replace(/^-/, "")]));
  const basic = [
    "job",
    "design",
    "workload",
    "state",
    "mode",
    "bottleneck",
    "warnings",
    "feasible",
    "pareto",
    "near_front",
    "too_close",
    "time_error",
    "cost_usd",
    ...Object.keys(sweep.definition.objectives),
  ];
  return sweep.columns
    .filter(({ name, main, direction }) => all || main || direction || named.has(name) || basic.includes(name))
    .map(({ name }) => name);
}

async function loadRemarks(sweep: number, column: "error" | "warnings", limit: number, signal: AbortSignal) {
  const where = column === "error" ? "error && design >= 0" : column;
  const path = resultsPath(sweep, { where, columns: `job,design,workload,${column}`, limit: `${limit}` });
  const { items, next } = await get<Page<WholeRow>>(path, signal);
  const remarksOf = (row: WholeRow) => [row[column] ?? []].flat().map((text): Remark => ({ ...row, text }));
  return { items: items.flatMap(remarksOf), isWhole: next === null };
}

export const loadWarnings = (sweep: number, signal: AbortSignal) => loadRemarks(sweep, "warnings", WARNED_MAX, signal);

/** Commas part the names in a request, so a column with one in its name comes by asking for them all. */
async function loadColumns(sweep: Sweep, wanted: string[], signal: AbortSignal) {
  const all = wanted.some((name) => name.includes(","));
  const names = all ? sweep.columns.map(({ name }) => name) : wanted;
  const reply = await request(resultsPath(sweep.id, { format: "f64", ...(!all && { columns: names.join() }) }), {
    signal,
  });
  const cells = new Float64Array(await reply.arrayBuffer());
  const length = cells.length / names.length;
  return { length, columns: new Map(names.map((name, i) => [name, cells.subarray(i * length, (i + 1) * length)])) };
}

export async function loadTable(sweep: Sweep, wanted: string[], signal: AbortSignal): Promise<Table> {
  const table = await loadColumns(sweep, wanted, signal);
  const holds = (column: string, value: number) => table.columns.get(column)!.includes(value);
  const [failures, warnings] = await Promise.all([
    holds("state", FAILED) ? loadRemarks(sweep.id, "error", FAILURES_MAX, signal) : NO_REMARKS,
    holds("warnings", 1) ? loadWarnings(sweep.id, signal) : NO_REMARKS,
  ]);
  return { ...table, failures, warnings };
}
