// What can be an axis or be set: the configuration keys, the GPU, and the chosen workloads' parameters.
import type { Gpu, Param, Value, Workload } from "../api/types";
import { gpuName, labelOf } from "../text/names";
import { typed } from "../text/numbers";
import { attempt, type Expected, readQuantity, Unreadable } from "../text/read/number";
import { readValue } from "../text/read/list";
import { setting } from "../text/units";
import type { Option } from "../ui/choice";
import type { Draft, DraftWorkload } from "./draft";

export interface Catalog {
  gpus: Gpu[];
  params: Param[];
  workloads: Workload[];
}

export interface Key {
  key: string;
  group: string;
  help: string;
  unit: string;
  /** Its value unless it is changed, and where that comes from. */
  usual?: Value;
  source: string;
  isWhole?: boolean;
  min?: Value;
  max?: Value;
  choices?: Value[];
}

export const BEST = "best";

/** The later data types are those that only some GPUs have. */
const TYPES_SUGGESTED = 3;

export const isParam = (key: string) => key.startsWith("param.");
export const paramName = (key: string) => key.slice("param.".length);

/** A workload may give a size as "1KiB", and any value as an expression. */
function numberIn(value: Value | undefined, unit: string): number | undefined {
  const quantity = attempt(() => readQuantity(`${value ?? ""}`, { unit }));
  return quantity instanceof Unreadable ? undefined : quantity.value;
}

/** Of a key that is not known, anything is left to the server. */
export function expectedOf(known: Key | undefined): Expected {
  if (!known) return { unit: "", takesText: true };
  const { key, unit, isWhole } = known;
  const [min, max, usual] = [known.min, known.max, known.usual].map((value) => numberIn(value, unit));
  return { unit, isWhole, min, max, usual, takesText: isParam(key) };
}

export const findWorkload = ({ workloads }: Catalog, wanted: string) =>
  workloads.find(({ id }) => id === wanted) ??
  workloads.find(({ name }) => name.toLowerCase() === wanted.toLowerCase());

export function configKeys({ params }: Catalog, { gpu, kept }: Draft): Key[] {
  return params.map(({ key, type, presets, ...param }) => ({
    ...param,
    key,
    group: key.startsWith("mfma.cycles.") ? "mfma.cycles" : key.split(".")[0]!,
    usual: kept.gpuSet[key] ?? presets[gpu],
    source: gpuName(gpu),
    isWhole: type !== "real",
    choices: type === "flag" ? [0, 1] : param.choices,
  }));
}

export function workloadKeys(catalog: Catalog, { workload }: DraftWorkload): Key[] {
  return Object.entries(findWorkload(catalog, workload)?.params ?? {}).map(([name, param]) => ({
    ...param,
    key: `param.${name}`,
    group: "workload",
    help: param.help ?? "",
    unit: param.unit ?? "",
    usual: param.default,
    source: "Otherwise",
    isWhole: param.integer,
  }));
}

/** As axes, they start from what is typed for the first workload that has them. */
function paramKeys(catalog: Catalog, draft: Draft): Key[] {
  const keys = draft.workloads.flatMap((entry) =>
    workloadKeys(catalog, entry).map((key) => {
      const value = attempt(() => readValue(entry.params[paramName(key.key)] ?? "", expectedOf(key)));
      return value instanceof Unreadable ? key : { ...key, usual: value };
    }),
  );
  return keys.filter(({ key }, i) => keys.findIndex((other) => other.key === key) === i);
}

export function axisKeys(catalog: Catalog, draft: Draft): Key[] {
  const choices = catalog.gpus.map(({ name }) => name);
  const gpu = {
    key: "gpu",
    group: "preset",
    help: "The preset that each design starts from.",
    unit: "",
    source: "",
    choices,
  };
  return [gpu, ...paramKeys(catalog, draft), ...configKeys(catalog, draft)];
}

/** An instruction that the GPU lacks has no value, and is left out. */
export const keyOptions = (keys: Key[]): Option[] =>
  keys
    .filter(({ usual, key }) => usual !== undefined || key === "gpu")
    .map(({ key, group }) => ({ value: key, group, text: labelOf(key) === key ? key : `${labelOf(key)} (${key})` }));

export function usualText({ usual, unit, source }: Key) {
  return usual === undefined ? "" : `${source}: ${setting(usual, unit)}`;
}

/** Values to start from: every choice, or half, the same and twice. A count of 1 can only go up. */
export function suggestion(key: Key): string {
  const { unit, isWhole, usual, min = 0, max = Infinity } = expectedOf(key);
  const choices = key.choices?.slice(0, key.key === "param.type" ? TYPES_SUGGESTED : undefined);
  if (choices || usual === undefined) return (choices ?? [key.usual ?? ""]).join(", ");
  const wanted = isWhole && usual === 1 ? [1, 2, 4, 8] : [usual / 2, usual, usual * 2 || 1];
  const values = wanted.map((value) => Math.min(Math.max(isWhole ? Math.round(value) : value, min), max));
  return [...new Set(values)].map((value) => typed(value, unit)).join(", ");
}
