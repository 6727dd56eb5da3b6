// The sweep's unchanged GPU, as a value for each column.
import { sum } from "d3-array";
import { get, getAll } from "../api/client";
import type { Baseline, Definition, Gpu, Settings, Sweep, SweepFile } from "../api/types";
import { gpuName } from "../text/names";

export interface Stock extends Baseline {
  name: string;
  config: Settings;
}

export const variesWorkload = ({ space }: SweepFile) => Object.keys(space).some((axis) => axis.startsWith("param."));

/** Where the workload varies too, no one result stands for the stock GPU, so it is shown only if the file asks for it. */
export async function loadStock({ id, definition }: Sweep, signal: AbortSignal): Promise<Stock | null> {
  if (variesWorkload(definition) && !definition.baseline) return null;
  const [baseline, gpus] = await Promise.all([
    get<Baseline>(`/sweeps/${id}/baseline`, signal),
    getAll<Gpu>("/gpus", signal),
  ]);
  const { base, set } = definition.gpu;
  return {
    ...baseline,
    name: `${Object.keys(set).length ? "Baseline" : "Stock"} ${gpuName(base)}`,
    config: { gpu: base, ...gpus.find((gpu) => gpu.name === base)?.config, ...set },
  };
}

/** An objective that is a plain metric, as the server takes it: one workload's, or the weighted geometric mean. */
function overall(stock: Stock, { workloads }: Definition, objective: string) {
  const figure = (i: number, name: string) => Number(stock.workloads[i]?.figures?.[name]);
  const own = workloads.findIndex(({ label }) => objective.startsWith(`${label}.`));
  if (own >= 0) return figure(own, objective.slice(workloads[own]!.label.length + 1));
  const terms = workloads
    .map(({ weight = 1 }, i) => ({ weight, value: figure(i, objective) }))
    .filter(({ weight }) => weight);
  const logs = terms.reduce((total, { weight, value }) => total + weight * Math.log(value), 0);
  return Math.exp(logs / sum(terms, ({ weight }) => weight));
}

export function stockValue(stock: Stock, definition: Definition, workload: number, name: string): unknown {
  const [, prefix, rest = name] = /^(objective|param)\.(.*)$/s.exec(name) ?? [];
  if (prefix === "param") return definition.workloads[workload]?.params[rest];
  if (rest === "area_mm2") return stock.area_mm2;
  if (prefix === "objective") return overall(stock, definition, rest);
  return stock.config[name] ?? stock.workloads[workload]?.figures?.[name];
}
