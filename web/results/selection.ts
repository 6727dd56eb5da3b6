// The designs that the filters let through. A filter is a range of one field, kept in the URL as f.NAME=LOW~HIGH, in
// the API's units, or with an x after each end as multiples of stock. Brushes and the table's filter boxes both write it.
import { choose } from "../shell/location";
import type { Field } from "./field";
import type { Study } from "./study";
import { FAILED } from "./table";

export type Range = readonly [low: number, high: number];

export interface Selection {
  filters: Map<Field, Range>;
  /** 1 for each design that passes. */
  mask: Uint8Array;
  rows: Int32Array;
  /** Those that do not. */
  others: Int32Array;
}

export const filterKeys = (query: URLSearchParams) =>
  [...query.keys()].filter((key) => key.startsWith("f.") || key === "only");

/** The numbers of those that are ticked in the table. */
export const pickedDesigns = (query: URLSearchParams) => query.get("pick")?.match(/\d+/g)?.map(Number) ?? [];

function readRange(field: Field, text: string): Range {
  const number = (part: string) => (part.endsWith("x") ? Number(part.slice(0, -1)) * field.stock : Number(part));
  const end = (part: string, open: number) =>
    part === "" ? open : field.names ? field.names.indexOf(part) : number(part);
  const [low = "", high = low] = text.split("~");
  return [end(low, -Infinity), end(high, Infinity)];
}

function writeRange(field: Field, range: Range) {
  const text = (end: number) => field.names?.[end] ?? (field.isRelative ? `${end / field.stock}x` : `${end}`);
  const [low, high] = range.map((end) => (Number.isFinite(end) ? text(end) : ""));
  return low === high ? low! : `${low}~${high}`;
}

/** Null takes a filter away. */
export function setFilters(...changes: [Field, Range | null][]) {
  choose(Object.fromEntries(changes.map(([field, range]) => [`f.${field.name}`, range && writeRange(field, range)])));
}

/** What a brush between two positions covers: whole levels, or a range with no more figures than a pixel has. */
export function brushedRange({ scale, levels }: Field, ...positions: [number, number]): Range | null {
  const [low, high] = [scale.valueAt(Math.min(...positions)), scale.valueAt(Math.max(...positions))];
  const inside = levels?.filter((level) => level >= low && level <= high);
  if (inside) return inside.length && inside.length < levels!.length ? [inside[0]!, inside.at(-1)!] : null;
  const figures = (value: number) =>
    Math.max(3, Math.min(Math.ceil(Math.log10(Math.abs(value) / (high - low))) + 3, 15));
  return high > low ? [Number(low.toPrecision(figures(low))), Number(high.toPrecision(figures(high)))] : null;
}

export function rangeText(field: Field, [low, high]: Range) {
  if (low === high) return field.show(low);
  if (!Number.isFinite(low)) return `≤ ${field.show(high)}`;
  return Number.isFinite(high) ? `${field.bare(low)} – ${field.show(high)}` : `≥ ${field.show(low)}`;
}

function keepWithin(mask: Uint8Array, values: Float64Array, low: number, high: number) {
  for (let i = 0; i < mask.length; i++) if (!(values[i]! >= low && values[i]! <= high)) mask[i] = 0;
}

/** Those of `order` that pass. */
export function rowsOf(mask: Uint8Array, order: Int32Array): Int32Array {
  const rows = new Int32Array(order.length);
  let count = 0;
  for (let i = 0; i < order.length; i++) if (mask[order[i]!]) rows[count++] = order[i]!;
  return rows.subarray(0, count);
}

function part(mask: Uint8Array) {
  const all = new Int32Array(mask.length);
  let count = 0;
  for (let row = 0, end = mask.length; row < mask.length; row++) all[mask[row] ? count++ : --end] = row;
  return { rows: all.subarray(0, count), others: all.subarray(count) };
}

export function select(study: Study, query: URLSearchParams): Selection {
  const fields = study.fieldsOf(({ name }) => query.has(`f.${name}`));
  const filters = new Map(fields.map((field) => [field, readRange(field, query.get(`f.${field.name}`)!)]));
  const mask = new Uint8Array(study.length).fill(1);
  for (const [field, range] of filters) keepWithin(mask, field.values, ...range);
  if (query.get("only") === "front") keepWithin(mask, study.column("pareto"), 1, 1);
  if (query.get("only") === "failed") keepWithin(mask, study.column("state"), FAILED, FAILED);
  return { filters, mask, ...part(mask) };
}
