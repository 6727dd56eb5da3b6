// Reads a list of values. A comma or a space may part two values or stand within one, as in "2,650, 5,300", so the text
// is split in each way, and the way that makes sense is taken. If two do, or none, it is refused.
import type { Value } from "../../api/types";
import {
  attempt,
  type Expected,
  factorOf,
  fits,
  isShorthand,
  readQuantity,
  tidy,
  unitWord,
  Unreadable,
} from "./number";
import { ascends, descends, isRange, readTogether } from "./range";

/** Splits outside an expression's brackets. */
function splitAt(text: string, separator: RegExp): string[] {
  const depthAt = (end: number) => text.slice(0, end).split("(").length - text.slice(0, end).split(")").length;
  const cuts = [...text.matchAll(separator)].filter(({ index }) => !text.includes("(") || depthAt(index) <= 0);
  const starts = [0, ...cuts.map((cut) => cut.index + cut[0].length)];
  return starts.map((start, i) => text.slice(start, cuts[i]?.index).trim()).filter(Boolean);
}

export const atSeparators = (text: string) => splitAt(text, /;| · |,? and (?=\d)|, | ,|,$|(?<!\d),|,(?!\d)/g);
const atCommas = (text: string) => splitAt(text, /,/g);

/** A unit stays with its number. */
function atSpaces(text: string, expected: Expected): string[] {
  const parts: string[] = [];
  for (const word of splitAt(text, /(?<=[\w%×)]) (?=[\w.$])/g)) {
    const unit = parts.length && !/^[\d.$]/.test(word) && unitWord(`${parts.at(-1)} ${word}`);
    if (unit && (!expected.takesText || factorOf(unit, expected))) parts.push(`${parts.pop()} ${word}`);
    else parts.push(word);
  }
  return parts;
}

/** A name or an expression, in a field that takes those. */
function isText(text: string, expected: Expected) {
  const word = unitWord(text);
  const isNumber = word === undefined ? !/[a-z(]/i.test(text) : factorOf(word, expected) || isShorthand(word);
  return expected.takesText && !isNumber && atCommas(text).length === 1 && atSpaces(text, expected).length === 1;
}

function readItems(items: string[], expected: Expected): Value[] {
  const texts = new Set(items.filter((item) => isText(item, expected)));
  const numbers = readTogether(
    items.filter((item) => !texts.has(item)),
    expected,
  );
  return items.map((item) => (texts.has(item) ? item : numbers.shift()!.value));
}

/** As JSON has it, a list stands in brackets and its sizes in quotes. */
const unwrapped = (typed: string) =>
  tidy(typed)
    .replace(/^\[(.*)\],?$|^\{(.*)\}$/, "$1$2")
    .replace(/(?<=^|[,;] ?)["“]([^"“”]*)["”](?=$|[,;])/g, "$1")
    .trim();

interface Reading {
  items: string[];
  values: Value[];
}

const numbersOf = ({ values }: Reading) => values.filter((value) => typeof value === "number");

/** Each way to split, from the fewest values to the most, with what would be a group of thousands that it cuts. */
function splittings(text: string, expected: Expected) {
  const parted = atSeparators(text);
  const spaced = parted.flatMap((item) => atSpaces(item, expected));
  return [
    { items: parted, cuts: false },
    { items: spaced, cuts: /(?<![\d.])\d{1,3} \d{3}(?!\d)/.test(text) },
    { items: spaced.flatMap(atCommas), cuts: /(?<![\d.])\d{1,3},\d{3}(?!\d)/.test(text) },
  ].filter(({ items }, i, all) => items.length !== all[i - 1]?.items.length);
}

function refuseAsAmbiguous(text: string, readings: Reading[]): never {
  const [fewest, most] = [readings[0], readings.at(-1)];
  const joined = (item: string) => item.replace(/(?<=\d)[, ](?=\d{3})/g, "").replace(",", ".");
  const ways = fewest && most && `Type “${fewest.items.map(joined).join(", ")}” or “${most.items.join(", ")}”.`;
  throw new Unreadable(`“${text}” can be read two ways. ${ways ?? "Type a comma and a space between values."}`);
}

/** Numbers with slashes between them are as likely a list as a division. */
function refuseSlashes(text: string) {
  if (/^[\d.]+( ?\/ ?[\d.]+)+$/.test(text))
    throw new Unreadable(
      `“${text}” can be read two ways. Type “${text.split(/ ?\/ ?/).join(", ")}”, or work out the division.`,
    );
}

export function readList(typed: string, expected: Expected): Value[] {
  const text = unwrapped(typed);
  refuseSlashes(text);
  const suits = (reading: Reading) => numbersOf(reading).every((value) => fits(value, expected));
  const readings: Reading[] = [];
  const refusals: Unreadable[] = [];
  let isDoubtful = false;
  for (const { items, cuts } of splittings(text, expected)) {
    const values = attempt(() => readItems(items, expected));
    if (values instanceof Unreadable) {
      refusals.push(values);
      continue;
    }
    // People mostly list values in order, and the pieces of numbers that were cut up are seldom so.
    const numbers = numbersOf({ items, values });
    if (ascends(numbers) || descends(numbers) || !(cuts || readings.some(suits))) readings.push({ items, values });
    else isDoubtful = true;
  }
  const suiting = readings.filter(suits);
  if (suiting.length > 1) refuseAsAmbiguous(text, suiting);
  const likeliest = atSeparators(text).length > 1 ? 0 : -1;
  const reading = suiting[0] ?? readings.at(likeliest);
  if (reading) return reading.values;
  if (isDoubtful) refuseAsAmbiguous(text, []);
  throw refusals.at(likeliest)!;
}

export function readValue(typed: string, expected: Expected): Value {
  const text = unwrapped(typed);
  const value = attempt(() => (isText(text, expected) ? text : readQuantity(text, expected).value));
  const list = attempt(() => readList(text, expected));
  if (isRange(text) || (value instanceof Unreadable && Array.isArray(list) && list.length > 1))
    throw new Unreadable("Type one value here. Only an axis takes several.");
  if (value instanceof Unreadable) throw value;
  return value;
}

/** Names in any letter case, spelled as the choices are. One that is no choice stays as it was typed. */
export function readChoices(typed: string, choices: Value[]): Value[] {
  const packed = (name: Value) => `${name}`.toLowerCase().replace("×", "x").replaceAll(" ", "");
  const find = (name: string) => choices.find((choice) => packed(choice) === packed(name));
  const isOne = (name: string) => find(name) !== undefined && !/^[\d ]+$/.test(name);
  return splitAt(unwrapped(typed), /[,;]/g)
    .flatMap((item) => (isOne(item) ? [item] : item.split(" ")))
    .map((name) => find(name) ?? name);
}
