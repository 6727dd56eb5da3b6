// Designs as marks in a plot: their tips and links, their colours, and the best of each group.
import { type Ink, RAMP_STEPS, rampStep } from "../plot/ink";
import { dotKey, type Key, rampKeys } from "../plot/legend";
import type { Point } from "../plot/pen";
import type { Mark, Tip } from "../plot/scene";
import { lowered } from "../text/names";
import type { Field } from "./field";
import type { Study } from "./study";
import type { View } from "./view";

/** Past this many designs, plots write pixels in place of drawing shapes. */
export const SHAPES_MAX = 1500;

export function standing(study: Study, row: number): string {
  if (study.hasFailed(row)) return "failed";
  if (study.column("feasible")[row] === 0) return "breaks a constraint";
  if (study.column("pareto")[row] === 1) return "on the front";
  return study.column("near_front")[row] === 1 ? "near the front" : "";
}

function designTip(study: Study, row: number, shown: Field[]): Tip {
  const title = [`Design ${study.column("design")[row]}`, standing(study, row), study.isRefined(row) && "exact"]
    .filter(Boolean)
    .join(" · ");
  const fields = [...study.settings, ...(study.hasFailed(row) ? [] : [...shown, study.field("bottleneck")])];
  const lines: Tip["lines"] = [...new Set(fields)].map((field) => [field.label, field.show(field.values[row]!)]);
  return { title, lines: study.hasFailed(row) ? [...lines, ["", study.reason(row) ?? "Open it to see why."]] : lines };
}

export function designMark(study: Study, row: number, at: Point, shown: Field[]): Mark {
  return { at, tip: () => designTip(study, row, shown), href: `/jobs/${study.job(row)}` };
}

export function stockMark(study: Study, at: Point, shown: Field[]): Mark {
  const known = [...new Set([...study.settings, ...shown])].filter((field) => !Number.isNaN(field.stock));
  return {
    at,
    tip: () => ({ title: study.stock!.name, lines: known.map((field) => [field.label, field.show(field.stock)]) }),
  };
}

export interface Colouring {
  palette: string[];
  indexOf: (row: number) => number;
  keys: Key[];
}

/** A colour for each of a few levels, or else a ramp. */
export function colouring(field: Field | undefined, ink: Ink): Colouring {
  if (!field) return { palette: [ink.accent], indexOf: () => 0, keys: [] };
  const { levels, positions } = field;
  if (levels && (levels.length <= ink.series.length || field.names)) {
    const { ranks } = field;
    const spread = (i: number) => ink.ramp[Math.round((i * (RAMP_STEPS - 1)) / (levels.length - 1))]!;
    const palette = levels.map((_, i) => (levels.length <= ink.series.length ? ink.series[i]! : spread(i)));
    const keys = levels.slice(0, 16).map((level, i) => dotKey(field.bare(level), palette[i]));
    return { palette, indexOf: (row) => ranks[row]!, keys: [{ text: field.title, heading: true }, ...keys] };
  }
  const [low, high] = levels ? [levels[0]!, levels.at(-1)!] : [field.low, field.high];
  const [start, span] = [field.scale.at(low), field.scale.at(high) - field.scale.at(low) || 1];
  const keys = low <= high ? rampKeys(field.title, field.bare(low), field.bare(high)) : [];
  return { palette: ink.ramp, indexOf: (row) => rampStep((positions[row]! - start) / span) || 0, keys };
}

/** The selected design of each group that is best in `by`, or -1. One that meets the constraints comes first, and one
 * without a value last. */
export function bestRows(
  { study, selection: { rows } }: View,
  by: Field,
  groups: number,
  groupOf: (row: number) => number,
) {
  const [best, tiers, least] = [
    new Int32Array(groups).fill(-1),
    new Int8Array(groups).fill(-1),
    new Float64Array(groups),
  ];
  const [{ values }, feasible, sign] = [by, study.column("feasible"), by.better === "min" ? 1 : -1];
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    const group = groupOf(row);
    const value = sign * values[row]!;
    const tier = Number.isNaN(value) ? 0 : feasible[row] === 0 ? 1 : 2;
    if (tier < tiers[group]! || (tier === tiers[group] && !(value < least[group]!))) continue;
    best[group] = row;
    tiers[group] = tier;
    least[group] = value;
  }
  return best;
}

export const superlative = (field: Field) => `${field.better === "min" ? "lowest" : "highest"} ${lowered(field.label)}`;

/** Says which design a mark stands for, if axes other than those shown vary too. */
export function bestNote(study: Study, mark: string, by: Field, shown: (Field | undefined)[]) {
  const others = study.axes.filter((axis) => !shown.includes(axis)).map((axis) => lowered(axis.label));
  const list = others.length > 3 ? "the other axes" : new Intl.ListFormat("en").format(others);
  return others.length ? `Each ${mark} is the design with the ${superlative(by)}, over ${list}.` : "";
}
