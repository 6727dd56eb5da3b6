// The unit in which to show a quantity, given the API's unit and how large its values are.
import type { Value } from "../api/types";
import { BYTE_UNITS, bytePower, bytes, chosen, MISSING, rounded } from "./numbers";

/** A value is shown divided by `per`. */
export interface Unit {
  name: string;
  per: number;
}

const SPELLINGS = new Map(Object.entries({ us: "µs", mm2: "mm²", factor: "×", flag: "" }));
const MICROSECONDS = new Map(Object.entries({ s: 1e6, ms: 1e3, us: 1 }));
const COUNTED = ["cycles", "instructions", "requests"];

export const spellUnit = (unit: string) => SPELLINGS.get(unit) ?? unit.replace("mm2", "mm²");

/** A time reads the same whichever unit the API has it in. */
function timeUnit(microseconds: number, largest: number): Unit {
  const [name, size] = [...MICROSECONDS].find(([, each]) => largest * microseconds >= each) ?? ["us", 1];
  return { name: spellUnit(name), per: size / microseconds };
}

export function unitFor(unit: string, largest: number): Unit {
  if (unit === "share") return { name: "%", per: 0.01 };
  if (unit === "bytes") return { name: BYTE_UNITS[bytePower(largest || 0)]!, per: 1024 ** bytePower(largest || 0) };
  if (MICROSECONDS.has(unit) && largest > 0) return timeUnit(MICROSECONDS.get(unit)!, largest);
  if (unit === "J" && largest < 1) return largest < 1e-3 ? { name: "µJ", per: 1e-6 } : { name: "mJ", per: 1e-3 };
  if (COUNTED.includes(unit) && largest >= 1e7)
    return largest >= 1e10 ? { name: `billion ${unit}`, per: 1e9 } : { name: `million ${unit}`, per: 1e6 };
  return { name: spellUnit(unit), per: 1 };
}

/** Counts of things are whole, and shares need one decimal. */
export function inUnit(value: number, { name, per }: Unit): string {
  if (Number.isNaN(value)) return MISSING;
  if (name === "%") return (value / per).toFixed(1);
  return per === 1 && Number.isInteger(value) && name !== "×" ? chosen(value) : rounded(value / per);
}

export const withUnit = (number: string, unit: string) =>
  number === MISSING ? number : `${number}${["", "%", "×"].includes(unit) ? "" : " "}${unit}`;

export function quantity(value: number | undefined, unit: string, largest = value): string {
  const shown = unitFor(unit, largest ?? 0);
  return withUnit(inUnit(value ?? NaN, shown), shown.name);
}

export const singular = (unit: string) => unit.replace(/ries$/, "ry").replace(/^(\w{2,})s$/, "$1");

/** The value of a configuration key or a parameter. */
export function setting(value: Value | undefined, unit = ""): string {
  if (typeof value !== "number") return String(value ?? MISSING);
  if (unit === "bytes") return bytes(value);
  const name = unit === "share" ? "" : spellUnit(unit);
  return withUnit(chosen(value), value === 1 ? singular(name) : name);
}
