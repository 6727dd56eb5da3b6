// Turns rows into lines: a metric against one axis, with a line for each combination of the others.
import { group } from "d3-array";
import { cell, type Column, type Row, type Sweep, type Value } from "../api";

/** Something that differs between a sweep's rows: an axis, or the workload. */
export interface Dimension {
  column: Column;
  values: Value[];
}

export interface Point {
  x: Value;
  y: number;
  row: Row;
}

export interface Line {
  /** For each of the other dimensions, the index of this line's value; -1 where it does not apply. */
  indices: number[];
  points: Point[];
}

export interface Figure {
  x: Dimension;
  y: Column;
  /** The first is told by colour, and the second by dashes. */
  others: Dimension[];
  lines: Line[];
}

export function dimensionsOf({ columns, definition }: Sweep): Dimension[] {
  const labels = definition.workloads.map(({ label }) => label);
  const all = columns
    .filter(({ kind, name }) => kind === "axis" || name === "workload")
    .map((column) => ({ column, values: definition.space[column.name] ?? labels }))
    .map(({ column, values }) => ({ column, values: isNumeric(values) ? [...values].sort((a, b) => a - b) : values }));
  const varying = all.filter(({ values }) => values.length > 1);
  return varying.length ? varying : all;
}

export function isNumeric(values: Value[]): values is number[] {
  return values.every((value) => typeof value === "number");
}

function indexer({ column, values }: Dimension): (row: Row) => number {
  const indices = new Map<Value | null, number>(values.map((value, index) => [value, index]));
  return (row) => indices.get(cell(row, column.name)) ?? -1;
}

export function makeFigure(rows: Row[], dimensions: Dimension[], x: Dimension, y: Column): Figure {
  const others = dimensions.filter((dimension) => dimension !== x);
  const [along, across] = [indexer(x), others.map(indexer)];
  const plotted = rows.filter((row) => typeof row[y.name] === "number" && along(row) >= 0);
  const groups = group(plotted, (row) => across.map((index) => index(row)).join());
  const lines = [...groups.values()].map((members) => ({
    indices: across.map((index) => index(members[0]!)),
    points: members
      .sort((a, b) => along(a) - along(b))
      .map((row) => ({ x: cell(row, x.column.name)!, y: row[y.name] as number, row })),
  }));
  return { x, y, others, lines };
}
