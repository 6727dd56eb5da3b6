// How lines are told apart. The colours are Okabe and Ito's, which stay distinct for colour-blind readers.
import { scaleLinear } from "d3-scale";
import type { Dimension } from "./lines";

const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8f98"];
const ramp = scaleLinear<string>([0, 0.5, 1], ["#0072b2", "#009e73", "#e69f00"]);
const DASHES = [[], [7, 4], [1.5, 3.5], [10, 3, 1.5, 3], [14, 5]];

export function colourOf(dimension: Dimension | undefined, index = 0): string {
  const size = dimension?.values.length ?? 1;
  return size <= COLOURS.length ? COLOURS.at(index)! : ramp(index / (size - 1));
}

/** Past a handful of values dashes no longer help, and every line is solid. */
export function hasDashes(dimension: Dimension | undefined): dimension is Dimension {
  return dimension !== undefined && dimension.values.length <= DASHES.length;
}

export function dashesOf(dimension: Dimension | undefined, index = 0): number[] {
  return hasDashes(dimension) ? (DASHES[index] ?? []) : [];
}
