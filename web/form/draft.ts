// What the form holds, which is text as it was typed, and how a sweep file fills it in.
import type { AxisValues, Direction, Settings, SweepFile } from "../api/types";
import { typed } from "../text/numbers";

export interface DraftWorkload {
  workload: string;
  label: string;
  weight: string;
  params: Record<string, string>;
  /** The parameters that were typed for the workloads that it was before, by their ids. */
  former?: Record<string, Record<string, string>>;
  /** The parameters that were axes when it became this workload, and the name of the one that it was. */
  carried?: { params: string[]; from: string };
}

export interface DraftAxis {
  key: string;
  kind: "list" | "step" | "factor";
  list: string;
  min: string;
  max: string;
  step: string;
  factor: string;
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

export const pairsOf = <Text>(texts: Record<string, Text>) =>
  Object.entries(texts).map(([key, text]) => ({ key, text }));

export const replaced = <Item>(items: Item[], index: number, item: Item) =>
  items.map((each, i) => (i === index ? item : each));
export const without = <Item>(items: Item[], index: number) => items.filter((_, i) => i !== index);

export const withoutAxis = (axes: DraftAxis[], key: string) =>
  axes.filter((axis) => axis.key !== key).map((axis) => (axis.follows === key ? { ...axis, follows: "" } : axis));

export const listAxis = (key: string, list: string): DraftAxis => ({
  key,
  kind: "list",
  list,
  min: "",
  max: "",
  step: "",
  factor: "",
  follows: "",
});

type UnitOf = (key: string) => string | undefined;

function draftAxis(key: string, values: AxisValues, unit: string | undefined): DraftAxis {
  if (Array.isArray(values)) return listAxis(key, values.map((value) => typed(value, unit)).join(", "));
  const range = { min: typed(values.min, unit), max: typed(values.max, unit) };
  if (values.factor !== undefined)
    return { ...listAxis(key, ""), ...range, kind: "factor", factor: `${values.factor}` };
  return { ...listAxis(key, ""), ...range, kind: "step", step: typed(values.step ?? "", unit) };
}

function draftWorkload(entry: SweepFile["workloads"][number], unitOf: UnitOf): DraftWorkload {
  const { workload, label = "", weight = "", params = {} } = typeof entry === "string" ? { workload: entry } : entry;
  const texts = Object.entries(params).map(([name, value]) => [name, typed(value, unitOf(`param.${name}`))] as const);
  return { workload, label: label === workload ? "" : label, weight: `${weight}`, params: Object.fromEntries(texts) };
}

export function fromFile(file: SweepFile, unitOf: UnitOf): Draft {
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
    workloads: workloads.map((entry) => draftWorkload(entry, unitOf)),
    axes: Object.entries(space).map(([key, values]) => ({
      ...draftAxis(key, values, unitOf(key)),
      follows: leaderOf(key),
    })),
    set: Object.entries(set).map(([key, value]) => ({ key, text: typed(value, unitOf(key)) })),
    solve: pairsOf(solve),
    constraints,
    objectives: pairsOf(objectives),
    sampler,
    budget: `${budget}`,
    seed: seed === 1 ? "" : `${seed}`,
    mode,
    refine: typeof refine === "object" ? `${refine.top}` : refine,
    baseline,
    kept: { gpuSet, others },
  };
}
