// Reads ranges and limits, and the unit that is typed once for several numbers: "2..8MiB".
import { type Expected, factorOf, type Quantity, readQuantity, tidy, unitWord, Unreadable } from "./number";

export interface Limit {
  text: string;
  /** Whether the limit itself is left out. */
  isStrict?: boolean;
}

export interface Limits {
  low?: Limit;
  high?: Limit;
}

/** The last takes a dash, unless that is a sign or an exponent's. */
const RANGES = [/^(.*?) ?\.{2,3} ?(.*)$/, /^(?:from )?(.+?) to (.+)$/i, /^(.+?) ?(?:~|(?<!\de|\^)-) ?(.+)$/i];

/** ">2", or ">2 <=8". */
function splitSigns(text: string): Limits | undefined {
  const limits: Limits = {};
  for (const part of text.split(/(?:,| and| &&)? ?(?=[<>])/)) {
    const [, sign, equal, rest = ""] = /^([<>]) ?(=?) ?(.*)$/.exec(part) ?? [];
    const end = sign === ">" ? "low" : "high";
    if (!sign || limits[end]) return undefined;
    limits[end] = { text: rest, isStrict: !equal };
  }
  return limits;
}

/** Undefined if the text is no range and no limit. */
export function splitLimits(typed: string): Limits | undefined {
  const text = tidy(typed).replace(/≥|=>/g, ">=").replace(/≤|=</g, "<=");
  if (/^[<>]/.test(text)) return splitSigns(text);
  const [, low, high] = RANGES.map((pattern) => pattern.exec(text)).find(Boolean) ?? [];
  return low || high ? { low: low ? { text: low } : undefined, high: high ? { text: high } : undefined } : undefined;
}

/** As opposed to an expression or a name that has a dash in it. */
export function isRange(text: string) {
  const { low, high } = splitLimits(text) ?? {};
  const ends = [low, high].filter((limit) => limit !== undefined);
  return ends.length > 0 && ends.every((limit) => /^-?\.?\d[^*+()]*$/.test(limit.text));
}

export const ascends = (values: number[]) => values.every((value, i) => i === 0 || value >= values[i - 1]!);
export const descends = (values: number[]) => ascends([...values].reverse());

/** A number without a unit takes the next unit, or else the last. That is a guess, so it must leave them in order. */
export function readTogether(typed: string[], expected: Expected): Quantity[] {
  const texts = typed.map(tidy);
  const words = texts.map(unitWord);
  const units = words.map((word) => (word && factorOf(word, expected) ? word : ""));
  const last = units.filter(Boolean).at(-1) ?? "";
  const lent = words.map((word, i) => {
    const unit = (word === "" && last && units.slice(i).find(Boolean)) || last;
    return word === "" && Number(texts[i]) !== 0 && factorOf(unit, expected) !== factorOf("", expected) ? unit : "";
  });
  const quantities = texts.map((text, i) => readQuantity(text + lent[i]!, expected));
  const values = quantities.map(({ value }) => value);
  const isInOrder = ascends(values) || (values.length > 2 && descends(values));
  const doubtful = texts.find((text, i) => lent[i] && (!isInOrder || (lent[i] === "%" && Number(text) <= 1)));
  if (doubtful) throw new Unreadable(`The unit of ${doubtful} is unclear. Type a unit after each value.`);
  return quantities;
}
