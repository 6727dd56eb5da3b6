// Makes a sweep file of what the form holds. Text that cannot be read stays in it as it is, and is a fault of its field.
// Whether the values are right is for the server to judge.
import type { AxisValues, SweepFile, Value } from "../api/types";
import { typed } from "../text/numbers";
import { readValue } from "../text/read/list";
import { attempt, type Expected, Unreadable } from "../text/read/number";
import { type Draft, type DraftAxis, type DraftWorkload, type Pair, pairsOf } from "./draft";
import { axisKeys, type Catalog, type Key, workloadKeys } from "./keys";
import { readAxis, readSetting } from "./values";

/** What is wrong with each field, by a path such as "space.l2.size" or "workloads[0].params.m". "" is the whole form. */
export type Faults = Map<string, string>;

const COUNT: Expected = { unit: "", isWhole: true };

const filled = <Text extends string>(pairs: Pair<Text>[]) => pairs.filter(({ key, text }) => key.trim() && text.trim());
const textsOf = <Text extends string>(pairs: Pair<Text>[]) =>
  Object.fromEntries(filled(pairs).map(({ key, text }) => [key.trim(), text]));
const unlessEmpty = <Some extends object>(some: Some) => (Object.keys(some).length ? some : undefined);
const find = (keys: Key[], name: string) => keys.find(({ key }) => key === name);

/** A size is written with its suffix. */
const written = (value: Value, key?: Key) => (key?.unit === "bytes" && value !== 0 ? typed(value, "bytes") : value);

function writtenAxis(values: AxisValues, key?: Key): AxisValues {
  if (Array.isArray(values)) return values.map((value) => written(value, key));
  const { min, max, step, factor } = values;
  return { min: written(min, key), max: written(max, key), step: step && written(step, key), factor };
}

function groupsOf(axes: DraftAxis[]) {
  const groups = axes.map(({ key }) => [key, ...axes.filter(({ follows }) => follows === key).map((axis) => axis.key)]);
  return groups.filter((group) => group.length > 1);
}

class Reader {
  readonly faults: Faults = new Map();
  private keys: Key[];

  constructor(
    private draft: Draft,
    private catalog: Catalog,
  ) {
    this.keys = axisKeys(catalog, draft);
  }

  private field<Read>(path: string, read: () => Read, asTyped: Read): Read {
    const value = attempt(read);
    if (!(value instanceof Unreadable)) return value;
    this.faults.set(path, value.message);
    return asTyped;
  }

  private setting(path: string, text: string, key: Key | undefined) {
    return this.field(path, () => written(readSetting(text, key), key), text);
  }

  number(path: string, text: string, expected: Expected) {
    return text.trim() ? this.field(path, () => readValue(text, expected), text) : undefined;
  }

  set = ({ key, text }: Pair) => [key, this.setting(`set.${key}`, text, find(this.keys, key))] as const;

  axis = (axis: DraftAxis) => {
    const { key, kind, list, min, max } = axis;
    const known = find(this.keys, key);
    const asTyped = kind === "list" ? [list] : { min, max, [kind]: axis[kind] };
    return [key, this.field(`space.${key}`, () => writtenAxis(readAxis(axis, known), known), asTyped)] as const;
  };

  workload = (entry: DraftWorkload, index: number) => {
    const [path, keys] = [`workloads[${index}]`, workloadKeys(this.catalog, entry)];
    const params = filled(pairsOf(entry.params)).map(
      ({ key, text }) => [key, this.setting(`${path}.params.${key}`, text, find(keys, `param.${key}`))] as const,
    );
    const whole = {
      workload: entry.workload,
      label: entry.label.trim() || undefined,
      weight: this.number(`${path}.weight`, entry.weight, { unit: "factor" }) as number | undefined,
      params: unlessEmpty(Object.fromEntries(params)),
    };
    return whole.label || whole.params || whole.weight !== undefined ? whole : entry.workload;
  };

  /** The server would not see these, or would pass over them. */
  findUnseen() {
    const { objectives, solve, set, axes } = this.draft;
    for (const { key } of set)
      if (axes.some((axis) => axis.key === key))
        this.faults.set(`set.${key}`, "This key is an axis too, whose values take its place. Remove one of the two.");
    for (const { key } of filled(objectives))
      if (objectives.filter((other) => other.key.trim() === key.trim()).length > 1)
        this.faults.set(`objectives.${key}`, "This objective is there twice. Remove one.");
    for (const { key, text } of solve)
      if (!text.trim()) this.faults.set(`solve.${key}`, "Type a condition, such as area_mm2 <= 2000.");
  }
}

/** Members that are undefined drop out of the JSON. */
export function toFile(draft: Draft, catalog: Catalog): { file: SweepFile; faults: Faults } {
  const read = new Reader(draft, catalog);
  const { gpuSet, others } = draft.kept;
  const refine = draft.mode === "fast" ? draft.refine : "";
  const file: SweepFile = {
    name: draft.name.trim() || undefined,
    gpu: unlessEmpty(gpuSet) ? { base: draft.gpu, set: gpuSet } : draft.gpu,
    set: unlessEmpty(Object.fromEntries(draft.set.map(read.set))),
    workloads: draft.workloads.map(read.workload),
    space: Object.fromEntries(draft.axes.map(read.axis)),
    together: unlessEmpty(groupsOf(draft.axes)),
    solve: unlessEmpty(textsOf(draft.solve)),
    constraints: unlessEmpty(draft.constraints.filter((text) => text.trim())),
    objectives: unlessEmpty(textsOf(draft.objectives)),
    sampler: draft.sampler === "grid" ? undefined : draft.sampler,
    budget: read.number("budget", draft.budget, COUNT),
    seed: read.number("seed", draft.seed, COUNT),
    mode: draft.mode === "fast" ? undefined : draft.mode,
    refine: refine === "pareto" ? "pareto" : refine ? { top: Number(refine) } : undefined,
    baseline: draft.baseline || undefined,
    ...others,
  };
  read.findUnseen();
  return { file, faults: read.faults };
}
