// A plot's key. It is drawn on the canvas, so that an exported image has it.
import { RAMP_STEPS } from "./ink";
import type { Box, Pen, Point } from "./pen";

const LINE_HEIGHT = 20;
const RAMP_WIDTH = 96;

export interface Key {
  text: string;
  heading?: boolean;
  /** Draws a sample around a point. */
  sample?: (pen: Pen, at: Point) => void;
  sampleWidth?: number;
}

export const dotKey = (text: string, fill?: string, edge?: string): Key => ({
  text,
  sample: (pen, at) => pen.dot(at, 4.5, fill, edge),
});

export const stockKey = (text: string): Key => ({ text, sample: (pen, at) => pen.diamond(at, 5.5) });

export function rampKeys(title: string, low: string, high: string): Key[] {
  function sample(pen: Pen, [x, y]: Point) {
    const edge = (step: number) => x + RAMP_WIDTH * (step / RAMP_STEPS - 0.5);
    pen.ink.ramp.forEach((colour, i) =>
      pen.fill({ left: edge(i), right: edge(i + 1) + 1, top: y - 4, bottom: y + 4 }, colour),
    );
  }
  return [{ text: title, heading: true }, { text: low }, { text: high, sample, sampleWidth: RAMP_WIDTH }];
}

/** Along the bottom of the box. Returns what is left of it. */
export function drawLegend(pen: Pen, box: Box, keys: Key[]): Box {
  let [x, line] = [box.left, 0];
  const placed = keys.map((key) => {
    const sampleWidth = key.sample ? (key.sampleWidth ?? 12) : 0;
    const indent = sampleWidth && sampleWidth + 5;
    const width = indent + pen.width(key.text, { bold: key.heading });
    if (x + width > box.right && x > box.left) [x, line] = [box.left, line + 1];
    const left = x;
    x += width + (key.heading ? 10 : key.sample ? 14 : 5);
    return { key, left, line, sampleWidth, indent };
  });
  const top = box.bottom - (keys.length ? (line + 1) * LINE_HEIGHT + 4 : 0);
  for (const { key, left, line, sampleWidth, indent } of placed) {
    const y = top + 6 + (line + 0.5) * LINE_HEIGHT;
    key.sample?.(pen, [left + sampleWidth / 2, y]);
    pen.text(key.text, [left + indent, y], { bold: key.heading });
  }
  return { ...box, bottom: top };
}
