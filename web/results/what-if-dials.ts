// The sliders of the what-if card. Their positions are in the address, as `if`, where they differ from the start.
import { group, least, range } from "d3-array";
import type { Settings, Value, WhatIfAxis } from "../api/types";

/** One slider, which moves an axis and any that go together with it. */
export interface Dial {
  name: string;
  axes: WhatIfAxis[];
  count: number;
  /** Each axis's value on the stock GPU, or on the chosen one if that is another. */
  stockValues: (Value | null | undefined)[];
  /** That other GPU. */
  gpu?: string;
  /** The position that has those values, or -1. */
  stock: number;
  /** That, or else the nearest. */
  start: number;
}

function dialOf(axes: WhatIfAxis[], workload: number, chosenGpu = ""): Dial {
  const { name, stops, baselines_by_gpu } = axes[0]!;
  const gpu = chosenGpu in baselines_by_gpu ? chosenGpu : undefined;
  const stockValues = axes.map((axis) => (axis.baselines_by_gpu[chosenGpu] ?? axis.baselines)[workload]);
  const positions = range(stops.length);
  const stock = positions.findIndex((at) => axes.every((axis, i) => axis.stops[at] === stockValues[i]));
  const nearest = least(positions, (at) => Math.abs(Number(stops[at]) - Number(stockValues[0]))) ?? 0;
  return { name, axes, count: stops.length, stockValues, gpu, stock, start: stock >= 0 ? stock : nearest };
}

/** `text` has the positions, of which that of a GPU decides where the others start. */
export function dialsOf(axes: WhatIfAxis[], workload: number, text: string | null): Dial[] {
  const groups = [...group(axes, ({ leader }) => leader).values()];
  const dials = groups.map((each) => dialOf(each, workload));
  const { gpu } = designAt(dials, readPositions(dials, text));
  return gpu ? groups.map((each) => dialOf(each, workload, String(gpu))) : dials;
}

const spell = ({ axes }: Dial, at: number) => axes.map(({ stops }) => stops[at]).join("~");

export function readPositions(dials: Dial[], text: string | null): number[] {
  const chosen = new URLSearchParams(text ?? "");
  return dials.map((dial) => range(dial.count).find((at) => spell(dial, at) === chosen.get(dial.name)) ?? dial.start);
}

export function writePositions(dials: Dial[], positions: number[]): string {
  const moved = dials.flatMap((dial, i) =>
    positions[i] === dial.start ? [] : [[dial.name, spell(dial, positions[i]!)]],
  );
  return new URLSearchParams(moved).toString();
}

export const designAt = (dials: Dial[], positions: number[]): Settings =>
  Object.fromEntries(dials.flatMap(({ axes }, i) => axes.map(({ name, stops }) => [name, stops[positions[i]!]!])));
