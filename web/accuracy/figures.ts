// The comparison with real GPUs: the server's, of the model that it runs, and the one stored when the program was built.
import { max, mean } from "d3-array";
import { get, getAll } from "../api/client";
import type { Accuracy, Case, CaseGroup, Compared, Errors, Gpu } from "../api/types";

/** Every published power is the cap's, so the power model shows in the clock that the cap leaves. */
export const POWER_GROUP = "clock";

/** The whole comparison, or one GPU's part of it. */
export interface Scope {
  comparison: Accuracy;
  gpu?: string;
}

export const errorUnit = (inPoints: boolean) => (inPoints ? " points" : "%");

export const isPending = ({ simulated, failure }: Case) => simulated === undefined && !failure;

export const ofGpu = <Each extends Compared>(all: Each[], gpu?: string) =>
  all.filter((each) => !gpu || each.gpu === gpu);

export const groupsIn = ({ comparison, gpu }: Scope): CaseGroup[] =>
  comparison.groups.map((group) => ({ ...group, cases: ofGpu(group.cases, gpu) })).filter(({ cases }) => cases.length);

export const casesIn = (scope: Scope) => groupsIn(scope).flatMap(({ cases }) => cases);

export const powerCases = (scope: Scope) => groupsIn(scope).find(({ name }) => name === POWER_GROUP)?.cases ?? [];

export function errorsOf(compared: Compared[]): Errors {
  const errors = compared.flatMap(({ error_percent }) => (error_percent === undefined ? [] : Math.abs(error_percent)));
  return { count: errors.length, mean_error_percent: mean(errors), worst_error_percent: max(errors) };
}

let stored: Omit<Accuracy, "dies"> | undefined;

/** The stored file is large, and has nothing to add where the server took its figures from there. */
async function loadEarlier(own: Accuracy, signal: AbortSignal): Promise<Accuracy | undefined> {
  if (casesIn({ comparison: own }).some(({ runs }) => runs?.length === 0)) return undefined;
  stored ??= (await (await fetch("/assets/accuracy.json", { signal })).json()) as Omit<Accuracy, "dies">;
  return stored.model_version === own.model_version ? undefined : { ...stored, dies: [] };
}

/** `query` is that of the server's comparison. */
export async function loadComparisons(query: string, signal: AbortSignal) {
  const [own, presets] = await Promise.all([get<Accuracy>(`/accuracy?${query}`, signal), getAll<Gpu>("/gpus", signal)]);
  return { query, own, earlier: await loadEarlier(own, signal), presets };
}
