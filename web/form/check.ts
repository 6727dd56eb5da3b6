// Has the server check the form. It stops at the first mistake, and starts its message with that field's path. So the
// field is left out and the server asked again, until all the mistakes are known.
import { ApiError, post, sleep } from "../api/client";
import type { DryRun } from "../api/types";
import { forPowersOfTwo, inPageWords, withAxisLabels } from "../text/messages";
import { type Draft, type DraftWorkload, replaced, withoutAxis } from "./draft";
import { type Faults, toFile } from "./file";
import type { Catalog } from "./keys";

const TYPING_PAUSE_MS = 250;

interface Field {
  path: string;
  /** How the server writes the path, if otherwise. */
  written?: string[];
  leaveOut?: Partial<Draft>;
  /** It stands for several fields together, so leaving one of those out may be what is wrong with it. */
  isWhole?: boolean;
}

function workloadFields({ workloads }: Draft, entry: DraftWorkload, i: number): Field[] {
  const path = `workloads[${i}]`;
  const changed = (part: Partial<DraftWorkload>) => ({ workloads: replaced(workloads, i, { ...entry, ...part }) });
  return [
    ...Object.keys(entry.params).map((name) => ({
      path: `${path}.params.${name}`,
      written: [`${path}: params.${name}`, `${path}.params.${name}`],
      leaveOut: changed({ params: { ...entry.params, [name]: "" } }),
    })),
    ...["label", "weight"].map((name) => ({ path: `${path}.${name}`, leaveOut: changed({ [name]: "" }) })),
    { path, leaveOut: changed({ params: {} }), isWhole: true },
  ];
}

/** An expression may name a parameter only while that is an axis. */
function withoutAxisAndUses({ axes, constraints, objectives }: Draft, key: string): Partial<Draft> {
  const isUse = (text: string) => key.startsWith("param.") && text.includes(key);
  return {
    axes: withoutAxis(axes, key),
    constraints: constraints.map((text) => (isUse(text) ? "" : text)),
    objectives: objectives.filter((objective) => !isUse(objective.key)),
  };
}

function fieldsOf(draft: Draft): Field[] {
  const member = (owner: string, key: string, leaveOut: Partial<Draft>) => ({
    path: `${owner}.${key}`,
    written: [`${owner}.${key.trim()}`, `${owner}: ${key.trim()}`],
    leaveOut,
  });
  // Blank constraints are not sent, so the server does not count them.
  const sent = draft.constraints.flatMap((text, i) => (text.trim() ? [i] : []));
  return [
    ...draft.workloads.flatMap((entry, i) => workloadFields(draft, entry, i)),
    ...draft.axes.map(({ key }) => member("space", key, withoutAxisAndUses(draft, key))),
    ...(["set", "solve", "objectives"] as const).flatMap((owner) =>
      draft[owner].map(({ key }) => member(owner, key, { [owner]: draft[owner].filter((pair) => pair.key !== key) })),
    ),
    ...sent.map((own, i) => ({
      path: `constraints[${own}]`,
      written: [`constraints[${i}]`],
      leaveOut: { constraints: replaced(draft.constraints, own, "") },
    })),
    ...["name", "budget", "seed", "refine"].map((path) => ({ path, leaveOut: { [path]: "" } })),
    { path: "together", leaveOut: { axes: draft.axes.map((axis) => ({ ...axis, follows: "" })) } },
    ...["gpu", "set", "workloads", "space", "solve", "constraints", "objectives"].map((path) => ({
      path,
      isWhole: true,
    })),
  ];
}

function blame(detail: string, draft: Draft, { params }: Catalog): { field: Field; message: string } {
  const spellings = fieldsOf(draft).flatMap((field) =>
    (field.written ?? [field.path]).map((start) => ({ field, start })),
  );
  const followedBy = (marks: string) =>
    spellings.find(({ start }) => detail.startsWith(start) && marks.includes(detail[start.length] ?? "?"));
  const { field, start } = followedBy(":") ?? followedBy(".[") ?? { field: { path: "", isWhole: true }, start: "" };
  const cause = detail
    .slice(start.length)
    .replace(/^(\[\d+\])?[:.]\s*/, "")
    .replace(/^workloads\[\d+\]: /, "")
    .replace(/^(part [^:]+: )?params\.[^:]+: /, field.isWhole ? "$&" : "");
  const message = inPageWords(field.path === "together" ? withAxisLabels(cause) : cause);
  const isPowerOfTwo = params.some(({ key, power_of_two }) => power_of_two && field.path.endsWith(`.${key}`));
  return { field, message: isPowerOfTwo ? forPowersOfTwo(message) : message };
}

/** `faults` are those that only the server can find. There is a dry run only of a form without any. */
export async function check(whole: Draft, catalog: Catalog, signal: AbortSignal) {
  await sleep(TYPING_PAUSE_MS);
  const faults: Faults = new Map();
  const leftOut = new Set(toFile(whole, catalog).faults.keys());
  let draft = whole;
  for (const path of leftOut) draft = { ...draft, ...fieldsOf(draft).find((field) => field.path === path)?.leaveOut };
  for (;;) {
    try {
      const dryRun = await post<DryRun>("/dry-runs", toFile(draft, catalog).file, signal);
      return { faults, dryRun: leftOut.size ? undefined : dryRun };
    } catch (error) {
      if (!(error instanceof ApiError) || error.status >= 500) throw error;
      const { field, message } = blame(error.detail, draft, catalog);
      if (leftOut.has(field.path)) return { faults };
      if (!field.isWhole || !leftOut.size) faults.set(field.path, message);
      if (!field.leaveOut) return { faults };
      leftOut.add(field.path);
      draft = { ...draft, ...field.leaveOut };
    }
  }
}
