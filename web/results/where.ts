// The selection as an expression for the server's `where`.
import type { Field } from "./field";
import type { Range } from "./selection";
import type { View } from "./view";

const isOneOf = (name: string, texts: string[]) =>
  texts.length && texts.every((text) => /^[\w .-]+$/.test(text))
    ? `(${texts.map((text) => `${name} == '${text}'`).join(" || ")})`
    : null;

function condition({ name, names }: Field, [low, high]: Range) {
  if (!/^[\w.]+$/.test(name) || Number.isNaN(high - low)) return null;
  if (names)
    return isOneOf(
      name,
      names.filter((_, i) => i >= low && i <= high),
    );
  return (
    [low > -Infinity && `${name} >= ${low}`, high < Infinity && `${name} <= ${high}`].filter(Boolean).join(" && ") ||
    "1"
  );
}

/** Null if everything is selected, or a filter has a name that an expression cannot spell. */
export function asExpression({ study, selection, query }: View): string | null {
  const { workloads } = study.sweep.definition;
  const terms = [...selection.filters].map(([field, range]) => condition(field, range));
  const isPerWorkload = [...selection.filters.keys()].some((field) => !field.isSetting);
  if (isPerWorkload && workloads.length > 1) terms.push(isOneOf("workload", [workloads[study.workload]!.label]));
  if (query.get("only") === "front") terms.push("pareto");
  return terms.length && !terms.includes(null) ? terms.join(" && ") : null;
}
