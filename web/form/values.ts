// Reads what is typed for a key or a parameter: one value, or an axis's list or range.
import type { AxisValues, Value } from "../api/types";
import { atSeparators, readChoices, readList, readValue } from "../text/read/list";
import { type Expected, readQuantity, tidy, unitWord, Unreadable } from "../text/read/number";
import { isRange, readTogether } from "../text/read/range";
import type { DraftAxis } from "./draft";
import { BEST, expectedOf, isParam, type Key } from "./keys";

const choicesOf = ({ key, choices = [] }: Key) => (isParam(key) ? [...choices, BEST] : choices);

export function readSetting(text: string, key: Key | undefined): Value {
  if (!key?.choices) return readValue(text, expectedOf(key));
  const [choice, ...more] = readChoices(text, choicesOf(key));
  if (choice === undefined || more.length) throw new Unreadable(`Type one of ${choicesOf(key).join(", ")}.`);
  return choice;
}

function readListed(text: string, key: Key | undefined): Value[] {
  const range = key?.choices ? undefined : atSeparators(tidy(text)).find(isRange);
  if (range) throw new Unreadable(`“${range}” is a range. Choose Even steps or Multiples, or type each value.`);
  const values = key?.choices ? readChoices(text, choicesOf(key)) : readList(text, expectedOf(key));
  if (!values.length) throw new Unreadable("Type its values, with a comma and a space between them.");
  return values;
}

/** A step without a unit has that of the range's ends, if they have only one. */
function readStep({ min, max, step }: DraftAxis, span: number, expected: Expected): number {
  const [unit = "", ...others] = new Set([min, max].map((end) => unitWord(tidy(end))).filter(Boolean));
  const isLent = unitWord(tidy(step)) === "" && unit !== "";
  const { value } = readQuantity(isLent ? step + unit : step, { ...expected, min: 0 });
  if (isLent && (others.length || (span > 0 && value > span)))
    throw new Unreadable(`The unit of the step is unclear. Type one after ${step}.`);
  return value;
}

export function readAxis(axis: DraftAxis, key: Key | undefined): AxisValues {
  if (axis.kind === "list") return readListed(axis.list, key);
  const expected = expectedOf(key);
  const [min = 0, max = 0] = readTogether([axis.min, axis.max], expected).map(({ value }) => value);
  if (axis.kind === "step") return { min, max, step: readStep(axis, max - min, expected) };
  return { min, max, factor: readQuantity(axis.factor, { unit: "factor" }).value };
}
