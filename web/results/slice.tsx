// What a plot of one or two axes does with the others. It holds them at stock, so that only its own axes make its marks
// differ. Or else each mark is the best design over them.
import { least } from "d3-array";
import { choose } from "../shell/location";
import { listed, lowered } from "../text/names";
import { Select } from "../ui/choice";
import type { Field } from "./field";
import { hasOtherGpus, valueText } from "./fixed";
import { superlative } from "./marks";
import { rowsOf } from "./selection";
import type { Study } from "./study";
import type { View } from "./view";

/** An axis at one of its levels, with a design that has it. */
interface Held {
  axis: Field;
  row: number;
}

/** The axis, and those that move with it. */
function withFollowers(study: Study, axis: Field): Field[] {
  const group = study.sweep.definition.together?.find(([leader]) => leader === axis.name);
  return group?.map((name) => study.field(name)) ?? [axis];
}

/** A design at each level that has run. */
const examplesOf = (study: Study, { name, levels, ranks }: Field) =>
  study.kept(`examples ${name}`, () => {
    const rows = new Int32Array(levels!.length).fill(-1);
    for (let row = 0; row < ranks.length; row++) rows[ranks[row]!] = row;
    return rows.filter((row) => row >= 0);
  });

/** By ratio, which is how most axes are spaced. Names are stock or not. */
function distance({ stock, names }: Field, value: number) {
  if (names || Number.isNaN(stock)) return Number(value !== stock);
  return Math.abs(value - stock) / (Math.abs(value) + Math.abs(stock) || 1);
}

/** At the level nearest to stock, of those that have run and that the axis's filters leave. */
function hold({ study, selection }: View, axis: Field): Held {
  const [all, fields] = [examplesOf(study, axis), withFollowers(study, axis)];
  const passes = (row: number) =>
    fields.every((field) => {
      const [low, high] = selection.filters.get(field) ?? [-Infinity, Infinity];
      return field.values[row]! >= low && field.values[row]! <= high;
    });
  const left = all.filter(passes);
  return { axis, row: least(left.length ? left : all, (row) => distance(axis, axis.values[row]!))! };
}

function keepRank(rows: Int32Array, ranks: Uint16Array, rank: number) {
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (ranks[rows[i]!] === rank) rows[count++] = rows[i]!;
  return rows.subarray(0, count);
}

const rowsAt = (study: Study, held: Held[]) =>
  study.kept(`held ${held.map(({ axis, row }) => `${axis.name} ${row}`).join()}`, () => {
    let rows: Int32Array = new Int32Array(study.length);
    for (let row = 0; row < rows.length; row++) rows[row] = row;
    for (const { axis, row } of held) rows = keepRank(rows, axis.ranks, axis.ranks[row]!);
    return rows.slice();
  });

/** Settings that change from mark to mark, though the plot has no axis for them. */
function movingNotes(study: Study, shown: Field[]): string[] {
  const labels = (fields: Field[]) => listed(fields.map((field) => lowered(field.label)));
  const groups = shown.map((axis) => withFollowers(study, axis)).filter((group) => group.length > 1);
  const solved = study.settings.filter(({ column }) => column.kind === "solved");
  return [
    ...groups.map((group) => `Moving together: ${labels(group)}.`),
    ...(solved.length ? [`Solved for in each design: ${labels(solved)}.`] : []),
  ];
}

/** A sample seldom has many designs that agree on the other axes. A grid has, unless constraints kept them out. */
function hasEnough({ sweep }: Study, rows: Int32Array, shown: Field[]) {
  const marks = shown.reduce((product, axis) => product * axis.levels!.length, 1);
  return rows.length >= (sweep.definition.sampler === "grid" ? 1 : marks / 2);
}

/** `rows` are the selected designs that the plot's marks are picked from. `mark` is the word for one, and `by` picks. */
export function sliceOf(view: View, shown: Field[], mark: string, by: Field) {
  const { study, selection, query } = view;
  const others = study.axes.filter((axis) => !shown.includes(axis));
  const held = others.map((axis) => hold(view, axis));
  const moving = movingNotes(study, shown);
  if (!others.length) return { rows: selection.rows, notes: moving, menu: null };

  const slice = rowsAt(study, held);
  const isForced = !query.has("rest") && !hasEnough(study, slice, shown);
  const isBest = isForced || query.get("rest") === "best";
  const rows = isBest ? selection.rows : rowsOf(selection.mask, slice);
  const settings = held.flatMap(({ axis, row }) =>
    withFollowers(study, axis).map((field) => [field, field.values[row]!] as const),
  );
  const heldTexts = settings.map(([field, value]) => `${lowered(field.label)} at ${valueText(study, field, value)}`);
  const isAtStock = !hasOtherGpus(study) && settings.every(([field, value]) => value === field.stock);
  const notes = isBest
    ? [
        isForced ? "Too few designs agree on the other axes to hold those still." : "",
        `Each ${mark} is the design with the ${superlative(by)} over ${listed(others.map((axis) => lowered(axis.label)))}.`,
      ]
    : [`Held: ${listed(heldTexts)}.`, rows.length ? "" : "No selected design has those values."];
  const options = [
    { value: "held", text: isAtStock ? "the rest at stock" : "the rest held" },
    { value: "best", text: "best over the rest" },
  ];
  const menu = (
    <Select
      class="inline"
      label="Other axes"
      value={isBest ? "best" : "held"}
      options={options}
      onChange={(rest) => choose({ rest })}
    />
  );
  return { rows, notes: [...notes.filter(Boolean), ...moving], menu };
}
