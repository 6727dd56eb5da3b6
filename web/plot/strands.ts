// Parallel coordinates for more lines than can be drawn. Between two axes, lines whose ends fall in the same two bins
// are one strand, whose strength follows their number and whose colour is their mean's. The cost is one pass over the
// rows, and then depends on the bins alone.
import { rampStep } from "./ink";
import type { Raster } from "./raster";

const BINS = 96;

/** Four sums for each strand, side by side: of its lines, their tints, their starts and their ends. */
function gather(rows: Int32Array, from: Float32Array, to: Float32Array, tints: Float32Array) {
  const strands = new Float64Array(4 * BINS * BINS);
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    const start = from[row]!;
    const end = to[row]!;
    const tint = tints[row]!;
    if (!(start + end + tint >= 0)) continue;
    const at = 4 * (((start * BINS) | 0) * BINS + ((end * BINS) | 0));
    strands[at]!++;
    strands[at + 1]! += tint;
    strands[at + 2]! += start;
    strands[at + 3]! += end;
  }
  return strands;
}

/** For each pixel of the gap, the number of lines through it and the sum of their tints. */
function weave(strands: Float64Array, width: number, height: number) {
  const sums = new Float32Array(2 * width * (height + 2));
  for (let strand = 0; strand < strands.length; strand += 4) {
    const count = strands[strand]!;
    if (!count) continue;
    const tint = strands[strand + 1]!;
    const start = (1 - strands[strand + 2]! / count) * height - 0.5;
    const slope = ((strands[strand + 2]! - strands[strand + 3]!) / count) * (height / width);
    for (let x = 0; x < width; x++) {
      const y = start + slope * x;
      const at = 2 * ((y | 0) * width + x);
      const lower = y - (y | 0);
      sums[at]! += count * (1 - lower);
      sums[at + 1]! += tint * (1 - lower);
      sums[at + 2 * width]! += count * lower;
      sums[at + 2 * width + 1]! += tint * lower;
    }
  }
  return sums;
}

/** `axes` and `tint` hold positions from 0 to 1. The axes are spread evenly over the raster. */
export function drawStrands(
  raster: Raster,
  rows: Int32Array,
  axes: Float32Array[],
  tint: Float32Array,
  ramp: number[],
) {
  const edge = (axis: number) => Math.round((axis * raster.width) / (axes.length - 1));
  const full = Math.max(rows.length / 40, 2);
  for (let gap = 0; gap + 1 < axes.length; gap++) {
    const [left, width] = [edge(gap), edge(gap + 1) - edge(gap)];
    const sums = weave(gather(rows, axes[gap]!, axes[gap + 1]!, tint), width, raster.height);
    for (let y = 0, at = 0; y < raster.height; y++)
      for (let x = 0; x < width; x++, at += 2) {
        const count = sums[at]!;
        if (!count) continue;
        const alpha = Math.min(count, 1) * Math.min(40 + 215 * Math.sqrt(count / full), 255);
        raster.pixels[y * raster.width + left + x] =
          (ramp[rampStep(sums[at + 1]! / count)]! & 0xffffff) | (alpha << 24);
      }
  }
}
