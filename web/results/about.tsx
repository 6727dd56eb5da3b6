// A sweep's plot, which says in its saved image what the page says around it: the sweep, workload, sizes and filters.
import type { Settings } from "../api/types";
import { type CardProps, PlotCard } from "../plot/card";
import { ImageSubject, type Subject } from "../plot/image";
import { gpuName, labelOf, lowered } from "../text/names";
import { count, plural } from "../text/numbers";
import { setting } from "../text/units";
import type { Field } from "./field";
import { fixedText } from "./fixed";
import { rangeText } from "./selection";
import type { Study } from "./study";
import type { View } from "./view";

const SUBSETS = new Map(Object.entries({ front: "the Pareto front only", failed: "failed designs only" }));

type Pair = [label: string, value: string];

const joined = (pairs: Pair[]) => pairs.map(([label, value]) => `${lowered(label)} ${value}`).join(", ");

function spelled({ stock }: Study, settings: Partial<Settings>, prefix = ""): Pair[] {
  return Object.entries(settings)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [labelOf(prefix + key), setting(value, stock.units.get(prefix + key))]);
}

const those = (settings: Partial<Settings>, wanted: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(settings).filter(([key]) => wanted(key)));

/** What a reader would not take for granted: the stock GPU's changes to its preset, and the parameters that it ran with
 * where the designs' vary. */
export function stockSettings(study: Study): Pair[] {
  const swept = those(study.stock.params[study.workload]!, (name) => study.has(`param.${name}`));
  const ofOthers = study.settings
    .filter((field) => !study.applies(field) && !Number.isNaN(field.stock))
    .map((field): Pair => [field.label, field.show(field.stock)]);
  return [...spelled(study, study.sweep.definition.gpu.set ?? {}), ...spelled(study, swept, "param."), ...ofOthers];
}

function workloadText(study: Study, index: number) {
  const { workloads, space } = study.sweep.definition;
  const params = Object.entries(study.stock.params[index]!).map(
    ([name, value]) => [name, `param.${name}` in space ? "swept" : value] as const,
  );
  const sizes = joined(spelled(study, Object.fromEntries(params), "param."));
  return `${workloads[index]!.label}${sizes && ` (${sizes})`}`;
}

/** An axis of one value is as good as a key that is set. */
function gpuText(study: Study) {
  const { gpu, space, mode = "fast" } = study.sweep.definition;
  const names = (space.gpu ?? [gpu.base]).map((name) => gpuName(String(name))).join(", ");
  const fixed = study.settings.filter(({ name, levels }) => name !== "gpu" && levels?.length === 1);
  const changes = joined([
    ...spelled(
      study,
      those({ ...gpu.set, ...study.stock.set }, (key) => !study.has(key)),
    ),
    ...fixed.map((field): Pair => [field.label, field.show(field.low)]),
  ]);
  const refined = study.refined.length ? `, with ${plural(study.refined.length, "design")} refined in exact mode` : "";
  return `On ${names}${changes && ` with ${changes}`}, in ${mode} mode${refined}`;
}

function filterTexts({ selection, query }: View) {
  const ranges = [...selection.filters].map(([field, range]) => `${lowered(field.label)} ${rangeText(field, range)}`);
  return [...ranges, SUBSETS.get(query.get("only") ?? "") ?? []].flat();
}

function subjectOf(view: View, fields: Field[]): Subject {
  const { study, selection, query } = view;
  const { id, name, definition } = study.sweep;
  const filters = filterTexts(view);
  const isOverall = fields.some((field) => field.isOverall);
  const isOwn = !isOverall || [...fields, ...selection.filters.keys()].some((field) => field.isOfWorkload);
  const weighted = definition.workloads.flatMap(({ weight = 1 }, i) =>
    weight ? `${workloadText(study, i)}${weight === 1 ? "" : ` with weight ${weight}`}` : [],
  );
  const stock = study.stockFigures() ? joined(stockSettings(study)) : "";
  const lines = [
    `Sweep ${id}: ${name}`,
    isOwn && `Workload: ${workloadText(study, study.workload)}`,
    isOverall && `Overall: the geometric mean over ${weighted.join("; ")}`,
    gpuText(study),
    stock && `${study.stock.name}: ${stock}`,
    filters.length
      ? `Filters: ${filters.join("; ")} (${count(selection.rows.length)} of ${plural(study.length, "design")})`
      : `No filters (${plural(study.length, "design")})`,
  ];
  const choices = [study.relative && "relative", query.get("rest") === "best" && "best", ...filters];
  return {
    lines: lines.filter((line): line is string => Boolean(line)),
    file: [`sweep ${id}`, isOwn ? study.label : "overall", ...choices].filter(Boolean).join(" "),
  };
}

/** `fields` are those that it plots, which tell whether it is of one workload or of all. */
export function SweepPlot({ view, fields, ...card }: CardProps & { view: View; fields: (Field | undefined)[] }) {
  return (
    <ImageSubject.Provider
      value={subjectOf(
        view,
        fields.filter((field) => field !== undefined),
      )}
    >
      <PlotCard {...card} note={[card.note, fixedText(view.study)].filter(Boolean).join(" ")} />
    </ImageSubject.Provider>
  );
}
