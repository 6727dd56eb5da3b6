// What the form holds, which is text as it was typed, and the way between that and a sweep file. The server alone
// judges whether the file is right.
import type { AxisValues, Direction, Settings, SweepFile, Value } from "../api/types";
import { typed } from "../text/numbers";

export interface DraftWorkload {
  workload: string;
  label: string;
  weight: string;
  params: Record<string, string>;
}

export interface DraftAxis {
  key: string;
  kind: "list" | "step" | "factor";
  list: string;
  min: string;
  max: string;
  by: string;
  /** The axis that it moves together with, if any. */
  follows: string;
}

export interface Pair<Text = string> {
  key: string;
  text: Text;
}

export interface Draft {
  name: string;
  gpu: string;
  workloads: DraftWorkload[];
  axes: DraftAxis[];
  set: Pair[];
  solve: Pair[];
  constraints: string[];
  objectives: Pair<Direction>[];
  sampler: string;
  budget: string;
  seed: string;
  mode: string;
  /** "", "pareto", or how many of the best. */
  refine: string;
  baseline: boolean;
  /** What a cloned file has and the form has no field for. */
  kept: { gpuSet: Settings; others: object };
}

/** What each part of the form is given. */
export interface Editing {
  draft: Draft;
  edit: (change: Partial<Draft>) => void;
}

export const USUAL_OBJECTIVES: Record<string, Direction> = { time_us: "min", energy_j: "min", area_mm2: "min" };

export function valueOf(text: string): Value {
  const trimmed = text.trim();
  return /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(trimmed) && Number.isFinite(Number(trimmed))
    ? Number(trimmed)
    : trimmed;
}

/** Commas part the values, except within an expression's brackets. Spaces do too, between plain numbers and sizes. */
function splitList(text: string): string[] {
  if (/^(\s*[\d.]+([kmgt]i?b?)?(\s+|$))+$/i.test(text)) return text.trim().split(/\s+/);
  const parts = [""];
  let depth = 0;
  for (const letter of text) {
    depth += Number(letter === "(") - Number(letter === ")");
    if (depth <= 0 && ",;".includes(letter)) parts.push("");
    else parts[parts.length - 1] += letter;
  }
  return parts.filter((part) => part.trim());
}

export const listAxis = (key: string, list: string): DraftAxis => ({
  key,
  kind: "list",
  list,
  min: "",
  max: "",
  by: "",
  follows: "",
});

export function axisValues({ kind, list, min, max, by }: DraftAxis): AxisValues {
  return kind === "list" ? splitList(list).map(valueOf) : { min: valueOf(min), max: valueOf(max), [kind]: valueOf(by) };
}

const filled = <Text extends string>(pairs: Pair<Text>[]) => pairs.filter(({ key, text }) => key.trim() && text.trim());
const settingsOf = (pairs: Pair[]) => Object.fromEntries(filled(pairs).map(({ key, text }) => [key, valueOf(text)]));
const textsOf = <Text extends string>(pairs: Pair<Text>[]) =>
  Object.fromEntries(filled(pairs).map(({ key, text }) => [key.trim(), text]));
const unlessEmpty = <Some extends object>(some: Some) => (Object.keys(some).length ? some : undefined);
const unlessBlank = (text: string) => (text.trim() ? valueOf(text) : undefined);

function workloadOf({ workload, label, weight, params }: DraftWorkload) {
  const set = unlessEmpty(settingsOf(Object.entries(params).map(([key, text]) => ({ key, text }))));
  const whole = {
    workload,
    label: label.trim() || undefined,
    weight: unlessBlank(weight) as number | undefined,
    params: set,
  };
  return whole.label || set || whole.weight !== undefined ? whole : workload;
}

function groupsOf(axes: DraftAxis[]) {
  const groups = axes.map(({ key }) => [key, ...axes.filter(({ follows }) => follows === key).map((axis) => axis.key)]);
  return groups.filter((group) => group.length > 1);
}

/** Members that are undefined drop out of the JSON. */
export function toFile(draft: Draft): SweepFile {
  const { gpuSet, others } = draft.kept;
  return {
    name: draft.name.trim() || undefined,
    gpu: unlessEmpty(gpuSet) ? { base: draft.gpu, set: gpuSet } : draft.gpu,
    set: unlessEmpty(settingsOf(draft.set)),
    workloads: draft.workloads.map(workloadOf),
    space: Object.fromEntries(draft.axes.map((axis) => [axis.key, axisValues(axis)])),
    together: unlessEmpty(groupsOf(draft.axes)),
    solve: unlessEmpty(textsOf(draft.solve)),
    constraints: unlessEmpty(draft.constraints.filter((text) => text.trim())),
    objectives: unlessEmpty(textsOf(draft.objectives)),
    sampler: draft.sampler === "grid" ? undefined : draft.sampler,
    budget: unlessBlank(draft.budget),
    seed: unlessBlank(draft.seed),
    mode: draft.mode === "fast" ? undefined : draft.mode,
    refine: draft.refine === "pareto" ? "pareto" : draft.refine ? { top: valueOf(draft.refine) } : undefined,
    baseline: draft.baseline || undefined,
    ...others,
  };
}

function draftAxis(key: string, values: AxisValues, unit: string | undefined): DraftAxis {
  if (Array.isArray(values)) return listAxis(key, values.map((value) => typed(value, unit)).join(", "));
  const range = { min: typed(values.min, unit), max: typed(values.max, unit) };
  if (values.factor !== undefined) return { ...listAxis(key, ""), ...range, kind: "factor", by: `${values.factor}` };
  return { ...listAxis(key, ""), ...range, kind: "step", by: typed(values.step ?? "", unit) };
}

function draftWorkload(entry: SweepFile["workloads"][number]): DraftWorkload {
  const { workload, label = "", weight = "", params = {} } = typeof entry === "string" ? { workload: entry } : entry;
  const texts = Object.entries(params).map(([name, value]) => [name, `${value}`] as const);
  return { workload, label: label === workload ? "" : label, weight: `${weight}`, params: Object.fromEntries(texts) };
}

export function fromFile(file: SweepFile, unitOf: (key: string) => string | undefined): Draft {
  const { name = "", gpu, set = {}, workloads, space, together = [], solve = {}, constraints = [], ...rest } = file;
  const {
    objectives = USUAL_OBJECTIVES,
    sampler = "grid",
    budget = "",
    seed = 1,
    mode = "fast",
    refine = "",
    ...last
  } = rest;
  const { baseline = false, ...others } = last;
  const firstGpu = Array.isArray(space.gpu) && space.gpu[0] ? `${space.gpu[0]}` : "mi300x";
  const { base, set: gpuSet = {} } = typeof gpu === "object" ? gpu : { base: gpu ?? firstGpu };
  const leaderOf = (key: string) => together.find((group) => group.indexOf(key) > 0)?.[0] ?? "";
  return {
    name,
    gpu: base.toLowerCase(),
    workloads: workloads.map(draftWorkload),
    axes: Object.entries(space).map(([key, values]) => ({
      ...draftAxis(key, values, unitOf(key)),
      follows: leaderOf(key),
    })),
    set: Object.entries(set).map(([key, value]) => ({ key, text: typed(value, unitOf(key)) })),
    solve: Object.entries(solve).map(([key, text]) => ({ key, text })),
    constraints,
    objectives: Object.entries(objectives).map(([key, text]) => ({ key, text })),
    sampler,
    budget: `${budget}`,
    seed: seed === 1 ? "" : `${seed}`,
    mode,
    refine: typeof refine === "object" ? `${refine.top}` : refine,
    baseline,
    kept: { gpuSet, others },
  };
}
