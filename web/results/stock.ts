// The sweep's unchanged GPU, as a value for each column.
import { get, getAll, loadServerModel, resultsPath } from "../api/client";
import type { Baseline, Definition, Gpu, Page, Row, Settings, Sweep } from "../api/types";
import { hasOneStock, stockName } from "../stock/reference";

export interface Stock extends Baseline {
  name: string;
  config: Settings;
}

export { variesWorkload } from "../stock/reference";

/** The server's baseline is of the model that it runs now, so a sweep of another model has only its own rows. */
async function loadOwnBaseline(id: number, baseline: Baseline, signal: AbortSignal): Promise<Baseline | null> {
  const { items } = await get<Page<Row>>(resultsPath(id, { where: "design < 0 && state == 'done'" }), signal);
  const workloads = baseline.workloads.map((each) => ({
    ...each,
    figures: items.find((row) => row.workload === each.workload) ?? null,
  }));
  return workloads.every(({ figures }) => figures)
    ? { ...baseline, area_mm2: Number(items[0]!.area_mm2), workloads }
    : null;
}

/** Where the workload varies too, no one result stands for the stock GPU, so it is shown only if the file asks for it. */
export async function loadStock({ id, definition, model_version }: Sweep, signal: AbortSignal): Promise<Stock | null> {
  if (!hasOneStock(definition)) return null;
  const [current, gpus, serverModel] = await Promise.all([
    get<Baseline>(`/sweeps/${id}/baseline`, signal),
    getAll<Gpu>("/gpus", signal),
    loadServerModel(signal),
  ]);
  const baseline = model_version === serverModel ? current : await loadOwnBaseline(id, current, signal);
  if (!baseline) return null;
  const { base, set = {} } = definition.gpu;
  return {
    ...baseline,
    name: stockName(definition.gpu),
    config: { gpu: base, ...gpus.find((gpu) => gpu.name === base)?.config, ...set },
  };
}

export function stockValue(stock: Stock, definition: Definition, workload: number, name: string): unknown {
  const [, prefix, rest = name] = /^(objective|param)\.(.*)$/s.exec(name) ?? [];
  if (prefix === "param") return definition.workloads[workload]?.params[rest];
  if (rest === "area_mm2") return stock.area_mm2;
  return stock.config[name] ?? stock.workloads[workload]?.figures?.[name];
}
