// What an axis buys and what it costs: two metrics against it, with a line for each value of another axis.
import { extent, greatest, range } from "d3-array";
import { drawFrame, type Frame } from "../plot/frame";
import { dotKey, drawLegend, type Key, stockKey } from "../plot/legend";
import { continuousScale, type Scale } from "../plot/measure";
import { type Box, holds, type Pen, type Point, splitBox } from "../plot/pen";
import { between, type Draw, type Mark } from "../plot/scene";
import { variesWorkload } from "../stock/reference";
import { lowered } from "../text/names";
import { SweepPlot } from "./about";
import type { Field } from "./field";
import { bestRows, colouring, colourOf, designMark, errorText, samplingError, SHAPES_MAX, stockMark } from "./marks";
import { brushedRange, setFilters } from "./selection";
import { sliceOf } from "./slice";
import { columnsOf, fieldMenu, optionalFieldMenu, type View } from "./view";

const LINES_MAX = 12;
const DOTS_ON_LINE_MAX = 40;

interface Lines extends View {
  x: Field;
  metrics: Field[];
  split?: Field;
  /** The designs that may be on a line. */
  rows: Int32Array;
}

/** The designs of each line, from left to right. */
function lineRows(lines: Lines): number[][] {
  const { study, rows, x, split, metrics } = lines;
  const [length, count] = [x.levels!.length, split?.levels!.length ?? 1];
  const [places, ranks] = [x.ranks, split?.ranks];
  const best = bestRows(study, rows, metrics[0]!, {
    name: `lines ${x.name} ${split?.name}`,
    count: length * count,
    of: (row) => (ranks?.[row] ?? 0) * length + places[row]!,
  });
  return range(count).map((line) => [...best.subarray(line * length, (line + 1) * length)].filter((row) => row >= 0));
}

/** The scale takes in every design while they are all drawn, and otherwise the lines alone. */
function scaleOf({ study }: Lines, y: Field, rowsOfLines: number[][]): Scale {
  if (study.length <= SHAPES_MAX) return y.scale;
  const [low = NaN, high = NaN] = extent([y.stock, ...rowsOfLines.flat().map((row) => y.values[row]!)]);
  return continuousScale(low, high, y.unit);
}

function drawWhisker(pen: Pen, x: number, ends: [number, number], colour: string) {
  pen.vertical(x, ends, colour);
  for (const y of ends) pen.horizontal(y, [x - 3, x + 3], colour);
}

function drawPanel(pen: Pen, frame: Frame, lines: Lines, y: Field, scale: Scale, rowsOfLines: number[][]): Mark[] {
  const { study, selection, x, split, metrics } = lines;
  const colours = colouring(split, pen.ink);
  const at = (row: number): Point => [frame.x(x.positions[row]!), frame.y(scale.at(y.values[row]!))];
  const errorEnd = (row: number, sign: number) =>
    frame.y(Math.max(0, Math.min(scale.at(y.values[row]! * (1 + sign * samplingError(study, y, [row]))), 1)));
  const hasValue = (row: number) => !Number.isNaN(y.values[row]);
  const all = study.length <= SHAPES_MAX ? range(study.length).filter(hasValue) : [];
  pen.faded(0.35, () =>
    all.forEach((row) => pen.dot(at(row), 2.25, selection.mask[row] ? colourOf(colours, row) : pen.ink.faint)),
  );

  const drawn = rowsOfLines.map((rows) => rows.filter(hasValue));
  for (const rows of drawn.filter((some) => some.length)) {
    const colour = colourOf(colours, rows[0]!);
    const fill = (row: number) => (study.column("feasible")[row] === 0 ? pen.ink.paper : colour);
    pen.line(rows.map(at), colour, 2);
    for (const row of rows.length <= DOTS_ON_LINE_MAX ? rows : []) {
      if (samplingError(study, y, [row])) drawWhisker(pen, at(row)[0], [errorEnd(row, -1), errorEnd(row, 1)], colour);
      pen.dot(at(row), 3.25, fill(row), colour);
    }
  }
  const marks = drawn.flat().map((row) => designMark(study, row, at(row), metrics));
  if (Number.isNaN(y.stockPosition)) return marks;

  const stock: Point = [frame.x(x.stockPosition), frame.y(scale.at(y.stock))];
  pen.horizontal(stock[1], [frame.area.left, frame.area.right], pen.ink.muted, 1, [3, 4]);
  pen.diamond(stock);
  return Number.isNaN(stock[0]) ? marks : [stockMark(study, stock, metrics), ...marks];
}

function brushAcross(x: Field, frame: Frame | undefined, from: Point, to: Point) {
  if (!frame) return undefined;
  const box: Box = { ...between(frame.area, from, to), top: frame.area.top, bottom: frame.area.bottom };
  return { box, apply: () => setFilters([x, brushedRange(x, frame.acrossAt(box.left), frame.acrossAt(box.right))]) };
}

function keysOf({ study, metrics, split }: Lines, rows: number[], { ink }: Pen): Key[] {
  const feasible = study.column("feasible");
  const error = Math.max(...metrics.map((y) => samplingError(study, y, rows)));
  const whisker: Key["sample"] = (pen, [x, y]) => drawWhisker(pen, x, [y - 5, y + 5], ink.muted);
  const speck: Key["sample"] = (pen, at) => pen.faded(0.5, () => pen.dot(at, 2.25, ink.muted));
  const keys = split ? colouring(split, ink).keys : [dotKey("A design", ink.accent)];
  if (rows.some((row) => feasible[row] === 0)) keys.push(dotKey("Breaks a constraint", undefined, ink.muted));
  if (study.length <= SHAPES_MAX && rows.length < study.length) keys.push({ text: "Other designs", sample: speck });
  if (error) keys.push({ text: errorText(error), sample: whisker });
  if (metrics.some((y) => y.stockPosition >= 0)) keys.push(stockKey(study.stock.name));
  return keys;
}

const drawLines =
  (lines: Lines): Draw =>
  (pen, box) => {
    const { x, metrics } = lines;
    const rows = lineRows(lines);
    const keys = keysOf(lines, rows.flat(), pen);
    const panels = splitBox(drawLegend(pen, box, keys), metrics.length, 24);
    const scales = metrics.map((y) => scaleOf(lines, y, rows));
    const frames = metrics.map(({ title }, i) => drawFrame(pen, panels[i]!, x, { title, scale: scales[i]! }));
    return {
      marks: metrics.flatMap((y, i) => drawPanel(pen, frames[i]!, lines, y, scales[i]!, rows)),
      brush: (from, to) => brushAcross(x, frames[panels.findIndex((panel) => holds(panel, from))], from, to),
    };
  };

export function LinesCard(view: View) {
  const { study } = view;
  const { axes, metrics: options } = study;
  const longest = greatest(axes, (axis) => (axis.names ? 1 : 2) * axis.levels!.length)!;
  const [x, xMenu] = fieldMenu(view, "x", "Axis", columnsOf(axes), longest);
  const [y, yMenu] = fieldMenu(view, "y", "Metric", options, study.mainMetric);
  // Under a cap that is an axis, power would only repeat it.
  const usualCost = study.field(y.name === "power_w" ? "time_us" : study.has("power.cap_w") ? "energy_j" : "power_w");
  const [cost, costMenu] = optionalFieldMenu(
    view,
    "y2",
    "Second metric",
    options,
    variesWorkload(study.sweep.definition) ? undefined : usualCost,
  );
  const splits = axes.filter((axis) => axis !== x && axis.levels!.length <= LINES_MAX);
  const [split, splitMenu] = optionalFieldMenu(view, "by", "A line for each", columnsOf(splits), splits[0]);
  const metrics = cost ? [y, cost] : [y];
  const { rows, notes, menu } = sliceOf(view, split ? [x, split] : [x], "point of a line", y);
  return (
    <SweepPlot
      view={view}
      fields={metrics}
      id="lines"
      title="Effect of one axis"
      summary={`${y.label}${cost ? ` and ${lowered(cost.label)}` : ""} against ${lowered(x.label)}${split ? `, by ${lowered(split.label)}` : ""}`}
      note={notes.join(" ")}
      draw={drawLines({ ...view, x, metrics, split, rows })}
    >
      {yMenu} and {costMenu} against {xMenu} {splits.length > 0 && <>by {splitMenu}</>} {menu}
    </SweepPlot>
  );
}
