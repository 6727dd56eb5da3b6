// A design as its page needs it: a job, the request that would repeat it, and its place in its sweep.
import { ApiError, get, getAll, resultsPath } from "../api/client";
import { hasOneChoice, hasRule } from "../api/params";
import type {
  Gpu,
  Job,
  JobRequest,
  Page,
  Param,
  Result,
  Settings,
  Sweep,
  Value,
  WholeRow,
  Workload,
} from "../api/types";

export interface Recipe {
  workload: string;
  gpu: string;
  /** What differs from the preset. */
  set: Settings;
  params: Settings;
  mode: Result["mode"];
}

export interface Design {
  job: Job;
  name: string;
  /** The class that gives it its colour on this page. */
  series: string;
  recipe?: Recipe;
  sweep?: Sweep;
  row?: WholeRow;
  /** Its workload's, in that sweep. */
  label?: string;
  /** The design's rows on every workload of its sweep. */
  siblings: WholeRow[];
  /** The workload's name or id on the server. */
  workloadId?: string;
  isBuiltIn: boolean;
  /** The parameters that its sweep left to a rule of the workload's, which may read the design. */
  ruled: string[];
  /** Those that have no other choice. */
  implied: string[];
}

/** For a job of no sweep, as "What if" makes: the sweep that it is to be seen as a design of, and its workload's label. */
export interface Origin {
  sweep: string;
  workload: string;
}

export type Done = Design & { result: Result; recipe: Recipe };

/** The job that repeats a design. */
export const requestOf = ({ recipe, workloadId }: Design): JobRequest => ({ ...recipe, workload: workloadId! });

/** The parameters whose values won as "best". */
export const bestKeys = ({ job }: Design) => Object.keys(job.result?.candidates?.[0]?.params ?? {});

export interface Catalog {
  gpus: Gpu[];
  params: Param[];
}

/** What a section of the page is given: one design, or two side by side. All of them have results. */
export interface Shown {
  designs: Done[];
  /** Whether the page compares two. One of them may have no result, and then is not in `designs`. */
  isPair: boolean;
  catalog: Catalog;
}

export async function loadCatalog(signal: AbortSignal): Promise<Catalog> {
  const [gpus, params] = await Promise.all([getAll<Gpu>("/gpus", signal), getAll<Param>("/params", signal)]);
  return { gpus, params };
}

export const presetOf = ({ gpus }: Catalog, name: string) => gpus.find((gpu) => gpu.name === name)?.config ?? {};

/** The result's `config` cannot tell what was changed, because the preset may have moved since. */
function recipeOfResult({ workload, gpu, params, mode }: Result, set: Settings): Recipe {
  return { workload, gpu, params, mode, set };
}

/** A failed job has no result, but its sweep and its row say what it was. */
function recipeOfRow({ definition, columns }: Sweep, row: WholeRow, workload: Workload | undefined): Recipe {
  const own = columns.filter(({ kind, name }) => (kind === "axis" || kind === "solved") && row[name] !== null);
  const { gpu = definition.gpu.base, ...values } = Object.fromEntries(
    own.map(({ name }) => [name, row[name] as Value]),
  );
  const set = { ...definition.gpu.set, ...(row.design >= 0 && definition.set) };
  const params = { ...definition.workloads.find(({ label }) => label === row.workload)?.params };
  for (const [name, value] of Object.entries(values))
    if (!name.startsWith("param.")) set[name] = value;
    else params[name.slice("param.".length)] = value;
  const mode = definition.mode === "exact" ? "exact" : "fast";
  return { workload: workload?.name ?? row.workload, gpu: String(gpu), set, params, mode };
}

function ruledKeys({ params }: Workload, { definition }: Sweep, label: string) {
  const given = definition.workloads.find((each) => each.label === label)?.params ?? {};
  return Object.keys(params).filter(
    (key) => !(key in given || `param.${key}` in definition.space) && hasRule(params[key]!),
  );
}

type Place = Partial<Pick<Design, "sweep" | "row" | "label" | "siblings">>;

/** Nothing, if the sweep has been deleted or runs other work under that label. */
async function loadOrigin(job: Job, origin: Origin | undefined, signal: AbortSignal): Promise<Place> {
  if (!origin) return {};
  const sweep = await get<Sweep>(`/sweeps/${encodeURIComponent(origin.sweep)}`, signal).catch((error) => {
    if (!(error instanceof ApiError && error.status === 404)) throw error;
  });
  const entry = sweep?.definition.workloads.find(({ label }) => label === origin.workload);
  return sweep && entry && entry.workload === (job.upload ?? job.result?.workload) ? { sweep, label: entry.label } : {};
}

async function loadPlace(job: Job, sweepId: number, signal: AbortSignal): Promise<Place> {
  const rowsWhere = async (where: string) => (await get<Page<WholeRow>>(resultsPath(sweepId, { where }), signal)).items;
  const [sweep, [row]] = await Promise.all([get<Sweep>(`/sweeps/${sweepId}`, signal), rowsWhere(`job == ${job.id}`)]);
  return { sweep, row, label: row?.workload, siblings: row ? await rowsWhere(`design == ${row.design}`) : [] };
}

export async function loadDesign(
  id: string,
  series: string,
  origin: Origin | undefined,
  signal: AbortSignal,
): Promise<Design> {
  const job = await get<Job>(`/jobs/${encodeURIComponent(id)}`, signal);
  const place = await (job.sweep === null ? loadOrigin(job, origin, signal) : loadPlace(job, job.sweep, signal));
  const { sweep, row, label, siblings = [] } = place;
  const workloadId =
    sweep?.definition.workloads.find((each) => each.label === label)?.workload ?? job.upload ?? job.result?.workload;
  const workload =
    workloadId && !job.private
      ? await get<Workload>(`/workloads/${encodeURIComponent(workloadId)}`, signal)
      : undefined;
  const asked = sweep && row && recipeOfRow(sweep, row, workload);
  const recipe = job.result ? recipeOfResult(job.result, job.set ?? {}) : asked;
  const ruled = sweep && label && workload ? ruledKeys(workload, sweep, label) : [];
  const implied = Object.entries(workload?.params ?? {}).flatMap(([key, param]) => (hasOneChoice(param) ? [key] : []));
  const isBuiltIn = workload?.builtin ?? false;
  return { job, name: `Job ${job.id}`, series, recipe, ...place, siblings, workloadId, isBuiltIn, ruled, implied };
}
