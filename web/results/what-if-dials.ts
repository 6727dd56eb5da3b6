// The sliders of the what-if card. Their positions are in the address, as `if`, where they differ from the start.
import { least, range } from "d3-array";
import type { Settings, WhatIfAxis } from "../api/types";

/** One slider, which moves an axis and any that go together with it. */
export interface Dial {
  name: string;
  axes: WhatIfAxis[];
  count: number;
  /** The position that has the stock GPU's values, or -1. */
  stock: number;
  /** That, or else the nearest. */
  start: number;
}

function dialOf(axes: WhatIfAxis[], workload: number): Dial {
  const { name, stops, baselines } = axes[0]!;
  const positions = range(stops.length);
  const stock = positions.findIndex((at) => axes.every((axis) => axis.stops[at] === axis.baselines[workload]));
  const nearest = least(positions, (at) => Math.abs(Number(stops[at]) - Number(baselines[workload]))) ?? 0;
  return { name, axes, count: stops.length, stock, start: stock >= 0 ? stock : nearest };
}

export const dialsOf = (axes: WhatIfAxis[], workload: number) =>
  axes
    .filter(({ name, leader }) => name === leader)
    .map(({ name }) =>
      dialOf(
        axes.filter(({ leader }) => leader === name),
        workload,
      ),
    );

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
