// Finds the field of the form that a refusal is about. The server's message starts with the field's path.
import type { Draft } from "./draft";

export interface Blame {
  /** A field's own path, such as "space.l2.size" or "workloads[0].m"; "" if no field has it. */
  path: string;
  message: string;
}

/** Paths as the server writes them, each with the form's own. Blank constraints are not sent, so they do not count. */
function fieldPaths(draft: Draft): [written: string, own: string][] {
  const members = (owner: string, keys: string[]) =>
    keys.flatMap((key): [string, string][] => [
      [`${owner}.${key.trim()}`, `${owner}.${key}`],
      [`${owner}: ${key.trim()}`, `${owner}.${key}`],
    ]);
  const keysOf = (pairs: { key: string }[]) => pairs.map(({ key }) => key);
  const sent = draft.constraints.flatMap((text, i) => (text.trim() ? [i] : []));
  const whole = [
    "name",
    "gpu",
    "set",
    "workloads",
    "space",
    "together",
    "solve",
    "constraints",
    "objectives",
    "budget",
    "seed",
    "refine",
  ];
  return [
    ...draft.workloads.flatMap(({ params }, i): [string, string][] => [
      ...Object.keys(params).map((name): [string, string] => [
        `workloads[${i}]: params.${name}`,
        `workloads[${i}].${name}`,
      ]),
      [`workloads[${i}]`, `workloads[${i}]`],
    ]),
    ...members("space", keysOf(draft.axes)),
    ...members("set", keysOf(draft.set)),
    ...members("solve", keysOf(draft.solve)),
    ...members("objectives", keysOf(draft.objectives)),
    ...sent.map((own, i): [string, string] => [`constraints[${i}]`, `constraints[${own}]`]),
    ...whole.map((key): [string, string] => [key, key]),
  ];
}

export function blame(detail: string, draft: Draft): Blame {
  const starts = (written: string, ends: string) =>
    detail.startsWith(written) && ends.includes(detail[written.length] ?? "?");
  const paths = fieldPaths(draft);
  const [written, path = ""] =
    paths.find(([each]) => starts(each, ":")) ?? paths.find(([each]) => starts(each, ".[")) ?? [];
  return { path, message: written ? detail.slice(written.length).replace(/^(\[\d+\])?[:.]\s*/, "") : detail };
}
