// Numbers and names as people read them.
import { format } from "d3-format";
import type { Column, Value } from "./api";

const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
const SELF_EVIDENT_UNITS = ["", "factor", "share"];

export const count = format(",");

function bytes(value: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), BYTE_UNITS.length - 1);
  return `${format(".4~f")(Number((value / 1024 ** power).toPrecision(4)))} ${BYTE_UNITS[power]}`;
}

function measured(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && size < 0.01) return format(".2e")(value);
  return format(size >= 1e4 ? ",.0f" : size >= 100 ? ",.1f" : size >= 1 ? ".2f" : ".3f")(value);
}

/** An axis's value is shown as it was set, and a metric is rounded. */
export function show(value: Value | null, column: Column): string {
  if (value === null) return "–";
  if (typeof value === "string") return value;
  if (column.unit === "bytes") return bytes(value);
  if (column.unit === "share") return format(".1%")(value);
  return column.kind === "metric" ? measured(value) : String(value);
}

export function tick(value: number, column: Column): string {
  if (column.unit === "share") return format("~%")(value);
  return format(Math.abs(value) >= 1e6 ? "~s" : ",~r")(value);
}

export function unitOf(column: Column): string {
  if (column.kind === "axis" && column.unit === "bytes") return ""; // each value carries its own
  return SELF_EVIDENT_UNITS.includes(column.unit) ? "" : column.unit.replace(/^us$/, "µs");
}

export function title(column: Column): string {
  return unitOf(column) ? `${column.name} (${unitOf(column)})` : column.name;
}

export function duration(seconds: number): string {
  if (seconds >= 3600) return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
  return seconds >= 60 ? `${Math.floor(seconds / 60)} min ${seconds % 60} s` : `${seconds} s`;
}

export function when(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
