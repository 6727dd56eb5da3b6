// Designs as marks in a plot: their tips and links, their colours, and the best of each group.
import { type Ink, RAMP_STEPS } from "../plot/ink";
import { dotKey, type Key, rampKeys } from "../plot/legend";
import type { Point } from "../plot/pen";
import type { Mark, Tip } from "../plot/scene";
import { lowered } from "../text/names";
import { smallPercent } from "../text/numbers";
import type { Field } from "./field";
import type { Selection } from "./selection";
import type { Study } from "./study";

/** Past this many designs, plots write pixels in place of drawing shapes. */
export const SHAPES_MAX = 1500;

export const TOO_CLOSE = "Another design's time is within the sampling error.";

export function standing(study: Study, row: number): string {
  const elsewhere = study.failureElsewhere(row);
  if (study.hasFailed(row)) return "failed";
  if (elsewhere) return `failed on ${elsewhere.workload}`;
  if (study.column("feasible")[row] === 0) return "breaks a constraint";
  if (study.column("pareto")[row] === 1) return "on the front";
  return study.column("near_front")[row] === 1 ? "near the front" : "";
}

/** Why it failed, on this workload or another. */
export const failureOf = (study: Study, row: number) =>
  study.hasFailed(row) ? (study.reason(row) ?? "Open it to see why.") : study.failureElsewhere(row)?.text;

function designTip(study: Study, row: number, shown: Field[]): Tip {
  const title = [`Design ${study.column("design")[row]}`, standing(study, row), study.isRefined(row) && "exact"]
    .filter(Boolean)
    .join(" · ");
  const error = study.column("time_error")[row]! > 0 ? [study.field("time_error")] : [];
  const results = study.hasFailed(row) ? [] : [...study.winners, ...shown, ...error, study.field("bottleneck")];
  const fields = [...new Set([...study.settings, ...results])];
  const lines: Tip["lines"] = fields.map((field) => [field.label, field.show(field.values[row]!)]);
  const failure = failureOf(study, row);
  return { title, lines: failure ? [...lines, ["", failure]] : lines };
}

export function designMark(study: Study, row: number, at: Point, shown: Field[]): Mark {
  return { at, tip: () => designTip(study, row, shown), href: `/jobs/${study.job(row)}` };
}

export function stockMark(study: Study, at: Point, shown: Field[]): Mark {
  const known = [...new Set([...study.settings, ...shown])].filter((field) => !Number.isNaN(field.stock));
  return {
    at,
    tip: () => ({ title: study.stock.name, lines: known.map((field) => [field.label, field.show(field.stock)]) }),
  };
}

export interface Colouring {
  palette: string[];
  /** Each design's index in the palette; 0 without it. */
  shades?: Uint16Array;
  keys: Key[];
}

export const colourOf = ({ palette, shades }: Colouring, row: number) => palette[shades?.[row] ?? 0]!;

/** A colour for each of a few levels, or else a ramp. */
export function colouring(field: Field | undefined, ink: Ink): Colouring {
  if (!field) return { palette: [ink.accent], keys: [] };
  const { levels } = field;
  if (levels && (levels.length <= ink.series.length || field.names)) {
    const spread = (i: number) => ink.ramp[Math.round((i * (RAMP_STEPS - 1)) / (levels.length - 1))]!;
    const palette = levels.map((_, i) => (levels.length <= ink.series.length ? ink.series[i]! : spread(i)));
    const keys = levels.slice(0, 16).map((level, i) => dotKey(field.bare(level), palette[i]));
    return { palette, shades: field.ranks, keys: [{ text: field.title, heading: true }, ...keys] };
  }
  const [low, high] = field.ends;
  const keys = low <= high ? rampKeys(field.title, field.bare(low), field.bare(high)) : [];
  return { palette: ink.ramp, shades: field.shades, keys };
}

interface Groups {
  /** Equal names mean equal groups, which are worked out once. */
  name: string;
  count: number;
  of: (row: number) => number;
}

/** The best of the rows in each cell of a grid, as `bestRows` gives them. The hot loop stands alone. */
function bestInCells(rows: Int32Array, cells: Int32Array, best: Int32Array, costs: Float64Array, tiers: Uint8Array) {
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    const rival = best[cells[row]!]!;
    if (rival < 0 || tiers[row]! > tiers[rival]! || (tiers[row] === tiers[rival] && costs[row]! < costs[rival]!))
      best[cells[row]!] = row;
  }
  return best;
}

/** Of the rows, the design of each group that is best in `by`, or -1. One that meets the constraints comes first, and one
 * without a value last. */
export function bestRows(study: Study, rows: Int32Array, by: Field, groups: Groups) {
  const feasible = study.column("feasible");
  const { costs, tiers } = study.kept(`costs ${by.name}`, () => {
    const [costs, tiers] = [by.values.slice(), new Uint8Array(study.length)];
    for (let row = 0; row < tiers.length; row++) {
      if (by.better === "max") costs[row]! *= -1;
      tiers[row] = Number.isNaN(costs[row]) ? 0 : feasible[row] === 0 ? 1 : 2;
    }
    return { costs, tiers };
  });
  const cells = study.kept(`groups ${groups.name}`, () => {
    const cells = new Int32Array(study.length);
    for (let row = 0; row < cells.length; row++) cells[row] = groups.of(row);
    return cells;
  });
  return bestInCells(rows, cells, new Int32Array(groups.count).fill(-1), costs, tiers);
}

export const superlative = (field: Field) => `${field.better === "min" ? "lowest" : "highest"} ${lowered(field.label)}`;

/** The largest share by which sampling may have moved a field in any of these designs. */
export function samplingError(study: Study, field: Field, rows: number[]) {
  const errors = study.column("time_error");
  return field.followsTime ? rows.reduce((most, row) => Math.max(most, errors[row]! || 0), 0) : 0;
}

export const errorText = (error: number) => `Sampling error, up to ${smallPercent(error)}`;

/** For the designs that lie behind in grey, if any do. */
export const filteredKeys = ({ others }: Selection, ink: Ink) =>
  others.length ? [dotKey("Filtered out", ink.grid)] : [];
