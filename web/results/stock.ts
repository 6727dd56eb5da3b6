// The sweep's unchanged GPU, as a value for each column, in each mode that the sweep's designs have.
import { get, getAll, loadServerModel, resultsPath } from "../api/client";
import type {
  Baseline,
  Gpu,
  Page,
  Param,
  Result,
  Row,
  Settings,
  Sweep,
  Value,
  Workload,
  WorkloadParam,
} from "../api/types";
import { hasRule } from "../api/params";
import { hasOneStock, stockName } from "../stock/reference";
import { attempt, readQuantity } from "../text/read/number";

export type Mode = Result["mode"];

export interface Stock {
  name: string;
  config: Settings;
  /** The sweep's `set`, with sizes as numbers, as `config` has them. */
  set: Settings;
  /** Every parameter of each workload, as set or by default. One that is worked out has no value. */
  params: Partial<Settings>[];
  /** Of configuration keys, and of parameters as param.NAME. */
  units: Map<string, string | undefined>;
  /** Those that the designs start from. What the server says of them does not hold for an earlier model. */
  presets: Gpu[];
  /** Empty where no one result stands for it. */
  results: Partial<Record<Mode, Baseline>>;
}

export const modeOf = ({ definition }: Sweep): Mode => (definition.mode === "exact" ? "exact" : "fast");

/** The server's baseline is of the model that it runs now, so a sweep of another model has only its own rows. */
async function loadOwnBaseline(id: number, mode: Mode, baseline: Baseline, signal: AbortSignal) {
  const where = `design < 0 && state == 'done' && mode == '${mode}'`;
  const { items } = await get<Page<Row>>(resultsPath(id, { where }), signal);
  const workloads = baseline.workloads.map((each) => ({
    ...each,
    figures: items.find((row) => row.workload === each.workload) ?? null,
  }));
  return workloads.every(({ figures }) => figures)
    ? { ...baseline, area_mm2: Number(items[0]!.area_mm2), workloads }
    : undefined;
}

async function loadResults(sweep: Sweep, current: Baseline, serverModel: string, signal: AbortSignal) {
  const { id, definition } = sweep;
  if (!hasOneStock(definition)) return {};
  const load = (mode: Mode): Baseline | Promise<Baseline | undefined> => {
    if (sweep.model_version !== serverModel) return loadOwnBaseline(id, mode, current, signal);
    return mode === modeOf(sweep) ? current : get<Baseline>(`/sweeps/${id}/baseline?mode=${mode}`, signal);
  };
  return { exact: definition.refine ? await load("exact") : undefined, [modeOf(sweep)]: await load(modeOf(sweep)) };
}

/** Another user's private workload does not tell its parameters, so it may have any that the sweep varies. */
function loadDeclarations({ definition, private: hidden }: Sweep, signal: AbortSignal) {
  const swept = Object.keys(definition.space).flatMap((axis) => /^param\.(.*)/.exec(axis)?.[1] ?? []);
  return Promise.all(
    definition.workloads.map(async ({ workload, label }): Promise<[string, WorkloadParam?][]> => {
      if (hidden.includes(label)) return swept.map((name) => [name]);
      return Object.entries((await get<Workload>(`/workloads/${encodeURIComponent(workload)}`, signal)).params);
    }),
  );
}

export async function loadStock(sweep: Sweep, signal: AbortSignal): Promise<Stock> {
  const { gpu, set, workloads, space } = sweep.definition;
  const [current, gpus, keys, declared, serverModel] = await Promise.all([
    get<Baseline>(`/sweeps/${sweep.id}/baseline`, signal),
    getAll<Gpu>("/gpus", signal),
    getAll<Param>("/params", signal),
    loadDeclarations(sweep, signal),
    loadServerModel(signal),
  ]);
  const inBytes = ([key, value]: [string, Value]) => {
    const isSize = typeof value === "string" && keys.some((each) => each.key === key && each.unit === "bytes");
    const size = isSize && attempt(() => readQuantity(value, { unit: "bytes" }).value);
    return [key, typeof size === "number" ? size : value] as const;
  };
  return {
    name: stockName(gpu),
    set: Object.fromEntries(Object.entries(set).map(inBytes)),
    config: { gpu: gpu.base, ...current.config },
    params: declared.map((params, i) => ({
      ...Object.fromEntries(
        params.map(([name, param]) => [name, param && !hasRule(param) ? param.default : undefined]),
      ),
      ...workloads[i]!.params,
    })),
    units: new Map([
      ...keys.map(({ key, unit }) => [key, unit] as const),
      ...declared.flat().map(([name, param]) => [`param.${name}`, param?.unit] as const),
    ]),
    presets: gpus.filter(({ name }) => sweep.model_version === serverModel && (space.gpu ?? [gpu.base]).includes(name)),
    results: await loadResults(sweep, current, serverModel, signal),
  };
}

/** `axis` is param.NAME. */
export const hasParam = ({ params }: Stock, workload: number, axis: string) =>
  axis.slice("param.".length) in params[workload]!;

/** A parameter that this workload lacks has the value of those that have it, if they agree. */
function stockParam({ params }: Stock, workload: number, name: string) {
  const owners = name in params[workload]! ? [params[workload]!] : params.filter((each) => name in each);
  const values = new Set(owners.map((each) => each[name]));
  return values.size === 1 ? owners[0]![name] : undefined;
}

export function stockValue(stock: Stock, mode: Mode, workload: number, name: string): unknown {
  const [, prefix, rest = name] = /^(objective|param)\.(.*)$/s.exec(name) ?? [];
  if (prefix === "param") return stockParam(stock, workload, rest);
  if (rest === "area_mm2") return stock.results[mode]?.area_mm2;
  return stock.config[name] ?? stock.results[mode]?.workloads[workload]?.figures?.[name];
}
