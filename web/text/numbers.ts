// Numbers as people read them.
import { format } from "d3-format";
import type { Value } from "../api/types";

export const BYTE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];
export const MISSING = "–";

export const count = format(",");
export const percent = format(".0%");
/** Two significant figures, for a share that may be well under 1%. */
export const smallPercent = format(".2~p");
export const plural = (number: number, noun: string) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

const [whole, three, four, tiny, exact] = [",.0f", "#,.3r", ",.4r", ".2e", ",.6~r"].map((each) => format(each));

/** A result: four figures, or three below 10. */
export function rounded(value: number): string {
  const size = Math.abs(value);
  if (Number.isNaN(value)) return MISSING;
  if (size >= 999.95 || size === 0) return whole!(value);
  return (size >= 10 ? four! : size >= 0.001 ? three! : tiny!)(value);
}

/** What the last digit of `rounded` counts, for a value that is not 0. */
export function lastDigit(value: number): number {
  const power = Math.floor(Math.log10(Math.abs(value)));
  return 10 ** Math.min(power - (power >= 1 ? 3 : 2), 0);
}

/** A number that somebody chose, with no more figures than it has. */
export const chosen = (value: number) => (Number.isInteger(value) ? whole!(value) : exact!(value));

export const bytePower = (value: number) => Math.min(Math.floor(Math.log2(Math.max(value, 1)) / 10), 4);

export function bytes(value: number): string {
  const power = bytePower(value);
  return `${format(".4~r")(value / 1024 ** power)} ${BYTE_UNITS[power]}`;
}

/** A setting as it would be typed: a size gets the largest suffix that is exact. */
export function typed(value: Value, unit: string | undefined): string {
  if (typeof value !== "number" || unit !== "bytes") return String(value);
  let power = bytePower(value);
  while (power > 0 && value % 1024 ** power !== 0) power--;
  return value ? `${value / 1024 ** power}${BYTE_UNITS[power]}` : "0";
}

export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds >= 48 * 3600) return `${count(Math.round(seconds / 86400))} days`;
  if (minutes >= 60) return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
  return seconds >= 90 ? `${minutes} min` : `${Math.max(Math.round(seconds), 1)} s`;
}

export function when(time: string): string {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}
