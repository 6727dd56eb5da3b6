// Reads a number as people type or paste it, for the form and the filters alike. Text that has two meanings which both
// suit its field is refused, with a way to write each.
import { spellUnit } from "../units";
import { unitFactor } from "./units";

/** What a field takes. Its limits only decide between readings: the server judges the value. */
export interface Expected {
  /** The API's unit, in which values are returned. */
  unit: string;
  /** What a number without a unit counts, if not one of `unit`. */
  per?: number;
  /** What 1× or 100% stands for, where values are shown relative to another. */
  relativeTo?: number;
  isWhole?: boolean;
  min?: number;
  max?: number;
  usual?: number;
  /** Whether what is no number is left to the server, as a name or an expression. */
  takesText?: boolean;
}

export interface Quantity {
  value: number;
  /** What its last digit counts. */
  resolution: number;
}

/** Its message says what to type instead. */
export class Unreadable extends Error {}

export function attempt<Result>(read: () => Result): Result | Unreadable {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) return error;
    throw error;
  }
}

/** With one kind of space, dash and apostrophe, and 2²⁰ as 2^20. */
export const tidy = (text: string) =>
  text
    .replace(/(?<=\d)[⁰¹²³⁴-⁹⁻]+/g, "^$&")
    .normalize("NFKC")
    .replace(/[\p{Pd}−]/gu, "-")
    .replace(/[‘’]/g, "'")
    .replace(/\p{Cf}/gu, "")
    .replace(/\s+/g, " ")
    .trim();

/** Ways to write digits, each with its decimal mark. The first that matches is the likeliest. */
const NOTATIONS: [RegExp, string][] = [
  [/^(?!0\d)\d*\.?\d*$/, "."],
  [/^[1-9]\d{0,2}([, '_])\d{3}(\1\d{3})*(\.\d+)?$/, "."],
  [/^(0,\d+|[1-9]\d*,\d\d?)$/, ","],
  [/^[1-9]\d{0,2}([. ]\d{3})+,\d+$/, ","],
  [/^[1-9]\d{0,2}((\.\d{3}){2,}|\.\d\d0)$/, ","],
];

function plainDigits(digits: string): string[] {
  const plain = (mark: string) =>
    digits
      .split(mark)
      .map((part) => part.replace(/\D/g, ""))
      .join(".");
  return NOTATIONS.filter(([pattern]) => pattern.test(digits)).map(([, mark]) => plain(mark));
}

/** Undefined unless the text starts with a number. */
function dissect(text: string) {
  const usual = text
    .replace(/^([$x×]) ?([\d.,]+)$/, "$2$1")
    .replace(/^0x[\da-f]+$/i, (hex) => `${Number(hex)}`)
    .replace(/^(\d+) ?(?:\^|\*\*) ?(-?\d+)(?![\d.^])/, (_, base, power) => `${Number(base) ** Number(power)}`);
  const [, sign = "", digits, exponent = "0", word = ""] =
    /^([+-]?)((?:[\d.][\d.,'_ ]*)?\d\.?)(?:e([+-]?\d+))? ?(.*)$/i.exec(usual) ?? [];
  return digits ? { sign, digits, exponent: Number(exponent), word } : undefined;
}

/** What follows the number; undefined if there is no number. */
export const unitWord = (text: string) => dissect(text)?.word;

export function factorOf(word: string, { unit, per = 1, relativeTo }: Expected): number | undefined {
  if (!word) return per;
  const ratio = unitFactor(word, "factor");
  return relativeTo && ratio ? ratio * relativeTo : unitFactor(word, unit);
}

export const fits = (value: number, { isWhole, min = -Infinity, max = Infinity }: Expected) =>
  value >= min && value <= max && (!isWhole || Number.isInteger(value));

function example({ unit, per, relativeTo }: Expected) {
  if (relativeTo) return "a multiple of stock, such as 1.2";
  if (unit === "bytes") return "a size, such as 4MiB";
  if (unit === "share") return `a share, such as ${per ? "" : "0.9 or "}90%`;
  return unit && unit !== "factor" ? `a number in ${spellUnit(unit)}` : "a number";
}

/** "4k" of anything but bytes may be decimal or binary. */
const SHORTHANDS = ["k", "M", "G"];
export const isShorthand = (word: string) => SHORTHANDS.includes(word.replace("K", "k"));

function refuseWord(text: string, number: number, word: string, expected: Expected): never {
  const power = SHORTHANDS.indexOf(word.replace("K", "k")) + 1;
  const inFull = [1000, 1024].map((base) => Math.round(number * base ** power)).join(" or ");
  if (power) throw new Unreadable(`“${text}” can be read two ways. Type it in full, as ${inFull}.`);
  throw new Unreadable(`“${text}” cannot be read. Type ${example(expected)}.`);
}

function scaled(plain: string, exponent: number, factor: number, { unit }: Expected): Quantity {
  const number = Number(`${plain}e${exponent}`);
  const value = unit === "bytes" ? Math.round(number * factor) : Number((number * factor).toPrecision(15));
  const decimals = plain.split(".")[1]?.length ?? 0;
  return { value: factor === 1 ? number : value, resolution: factor * 10 ** (exponent - decimals) };
}

/** Slips that would otherwise pass as a number that nobody meant. */
function checkSense(text: string, value: number, word: string, { unit, per, usual = 0, relativeTo }: Expected) {
  if (!Number.isFinite(value)) throw new Unreadable(`“${text}” is too large.`);
  if (unit === "bytes" && !word && !per && value > 0 && value < 1024 && usual >= 1024)
    throw new Unreadable(`${text} needs a unit. Type ${text}KiB or ${text}MiB, or ${text}B for bytes.`);
  // Its point may part thousands, if that brings it nearer to the usual value.
  if (/^[1-9]\d{0,2}\.\d{3}$/.test(text) && value === Number(text) && value * Math.sqrt(1000) < usual)
    throw new Unreadable(`“${text}” can be read two ways. Type ${text}0 or ${text.replace(".", "")}.`);
  if ((relativeTo || unit === "factor") && word === "%" && /^[+-]/.test(text))
    throw new Unreadable(`“${text}” is a change. Type the multiple: 1.2 for +20%, 0.8 for -20%.`);
}

export function readQuantity(typed: string, expected: Expected): Quantity {
  const text = tidy(typed);
  if (!text) throw new Unreadable(`Type ${example(expected)}.`);
  const { sign = "", digits = "", exponent = 0, word = "" } = dissect(text) ?? {};
  const plains = digits ? plainDigits(digits) : [];
  const factor = factorOf(word, expected);
  if (!plains.length || !factor) refuseWord(text, Number(plains[0]), plains.length ? word : "", expected);

  const readings = plains.map((plain) => scaled(sign + plain, exponent, factor, expected));
  const fitting = readings.filter(({ value }) => fits(value, expected));
  if (fitting.length > 1)
    throw new Unreadable(`“${text}” can be read two ways. Type ${plains.map(Number).join(" or ")}.`);
  const quantity = fitting[0] ?? readings[0]!;
  checkSense(text, quantity.value, word, expected);
  return quantity;
}
