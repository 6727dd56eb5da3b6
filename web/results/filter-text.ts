// A column's filter as text: "4", "2..8", ">100", "<10us" or a name. A number without a unit is in the heading's. Limits
// go by the figures that the table prints, so ">8" keeps no row that reads 8.00, and ">=8" keeps them all.
import { lastDigit } from "../text/numbers";
import { readChoices, readList } from "../text/read/list";
import { attempt, type Expected, readQuantity, Unreadable } from "../text/read/number";
import { ascends, type Limits, readTogether, splitLimits } from "../text/read/range";
import { columnUnit, type Field } from "./field";
import type { Range } from "./selection";

/** Far less than any digit that is printed, and far more than a double's rounding. */
const HAIR = 1e-9;

function expectedIn({ column, unit, isSetting, low }: Field): Expected {
  if (isSetting) return { unit: column.unit ?? "", usual: column.values?.map(Number).find(Boolean) ?? low };
  return { unit: columnUnit(column), per: unit.per, relativeTo: unit.name === "×" ? unit.per : undefined };
}

const isCount = ({ unit, values }: Field) => unit.per === 1 && values.every((value) => !(value % 1));

/** The level that is printed like this value, which may have been copied from the table. */
const levelLike = (field: Field, value: number) =>
  field.levels?.find((level) => level === value) ??
  field.levels?.find((level) => field.bare(level) === field.bare(value));

/** From a limit to where the table starts to print another figure, on the side of `way`, which is 1 or -1. */
function margin(field: Field, limit: number, way: number): number {
  const shown = limit / field.unit.per;
  if (field.isSetting || (shown === 0 && field.unit.name !== "%")) return 0;
  const digit = field.unit.name === "%" ? 0.1 : lastDigit(shown + way * HAIR * Math.abs(shown));
  const isPrintable = Math.abs(shown / digit - Math.round(shown / digit)) < 1e-6;
  return isPrintable ? (digit * field.unit.per) / 2 : 0;
}

/** The least that counts as above 0. */
const leastAboveZero = ({ values, unit }: Field) =>
  values.reduce((least, value) => (value > 0 && value < least ? value : least), unit.per / 1000);

/** The last value that passes a limit. Those that pass lie on the side of `way`. */
function lastPassing(field: Field, typed: number, isStrict: boolean, way: number): number {
  const limit = levelLike(field, typed) ?? typed;
  if (!isStrict) return field.levels || isCount(field) ? limit : limit - way * margin(field, limit, -way) * (1 - 1e-3);
  const level = field.levels?.filter((each) => way * (each - limit) > 0).at(way > 0 ? 0 : -1);
  if (level !== undefined) return level;
  if (isCount(field)) return way * (Math.floor(way * limit) + 1);
  return limit + way * (margin(field, limit, way) * (1 + 1e-3) || Math.abs(limit) * HAIR || leastAboveZero(field));
}

function readNames(field: Field, text: string): number[] {
  const levels = field.levels!;
  const printed = levels.map((level) => field.bare(level));
  const spellings = [...printed, ...field.names!];
  if (spellings.includes(text)) return [levels[spellings.indexOf(text) % levels.length]!];
  return readChoices(text, spellings).map((name) => {
    if (!spellings.includes(`${name}`))
      throw new Unreadable(`There is no “${name}”. Type one of ${printed.join(", ")}.`);
    return levels[spellings.indexOf(`${name}`) % levels.length]!;
  });
}

function readLimits(field: Field, { low, high }: Limits): Range {
  const texts = [low, high].flatMap((limit) => limit?.text ?? []);
  const values = field.names
    ? texts.map((text) => readNames(field, text)[0] ?? NaN)
    : readTogether(texts, expectedIn(field)).map(({ value }) => value);
  if (values.some(Number.isNaN)) throw new Unreadable("Type a name after the sign.");
  if (values[0]! > values.at(-1)!) throw new Unreadable("No value lies between those. Type the lower one first.");
  return [
    low ? lastPassing(field, values[0]!, low.isStrict ?? false, 1) : -Infinity,
    high ? lastPassing(field, values.at(-1)!, high.isStrict ?? false, -1) : Infinity,
  ];
}

/** A filter is one range, so the values of a list must have no others between them. */
function spanOf(field: Field, values: number[]): Range {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const skipped = field.levels?.some((level) => level > low && level < high && !values.includes(level)) ?? true;
  if (!values.length || (low < high && skipped))
    throw new Unreadable("A filter keeps one range. Type one value, or a range such as 2..8.");
  return [low, high];
}

/** A single result stands for all that round to it. */
function readValues(field: Field, text: string): Range {
  const expected = expectedIn(field);
  const one = attempt(() => readQuantity(text, expected));
  if (!(one instanceof Unreadable) && !field.isSetting) {
    const half = isCount(field) && one.resolution <= 1 ? 0 : one.resolution / 2;
    return [one.value - half, one.value + half];
  }
  const isLevel = !(one instanceof Unreadable) && levelLike(field, one.value) !== undefined;
  const values = isLevel ? [one.value] : (readList(text, expected) as number[]);
  return spanOf(
    field,
    values.map((value) => levelLike(field, value) ?? value),
  );
}

export function readFilter(field: Field, typed: string): Range {
  const text = typed.trim().replace(/^==? *(?![<>])/, "");
  const limits = splitLimits(text);
  if (!field.names) return limits ? readLimits(field, limits) : readValues(field, text);
  const named = attempt(() => readNames(field, text));
  if (!(named instanceof Unreadable)) return spanOf(field, named);
  if (!limits) throw named;
  if (!ascends(field.names.map(Number).filter(Number.isFinite)))
    throw new Unreadable("This axis's values are not in order, so it has no ranges. Type one value.");
  return readLimits(field, limits);
}

export function writeFilter(field: Field, [low, high]: Range): string {
  if (!Number.isFinite(low + high)) return Number.isFinite(low) ? `>=${field.bare(low)}` : `<=${field.bare(high)}`;
  return low === high ? field.bare(low) : `${field.bare(low)}..${field.bare(high)}`;
}
