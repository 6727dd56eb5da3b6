// A metric over two axes. An axis of many values is cut into bands.
import { extent, range, sort } from "d3-array";
import { drawFrame, type Frame } from "../plot/frame";
import { rampStep, textOn } from "../plot/ink";
import { drawLegend, type Key, rampKeys } from "../plot/legend";
import type { Measure } from "../plot/measure";
import { type Box, holds, type Pen, type Point } from "../plot/pen";
import { between, type Draw } from "../plot/scene";
import { lowered } from "../text/names";
import { SweepPlot } from "./about";
import type { Field } from "./field";
import { bestRows, designMark, errorText, samplingError, superlative } from "./marks";
import { type Range, setFilters } from "./selection";
import { sliceOf } from "./slice";
import type { Study } from "./study";
import { columnsOf, fieldMenu, type View } from "./view";

const BANDS_MAX = 48;

/** The ramp spans at least this share of the values, so that a trifle does not look like a chasm. */
const RAMP_SPAN_MIN = 0.1;

class Bands implements Measure {
  readonly count: number;
  readonly title: string;
  readonly scale: Measure["scale"];
  private levels: number[];
  private levelsPerBand: number;

  constructor(readonly field: Field) {
    this.levels = field.levels!;
    this.levelsPerBand = Math.ceil(this.levels.length / BANDS_MAX);
    this.count = Math.ceil(this.levels.length / this.levelsPerBand);
    this.title = field.title;
    const tick = (band: number) => ({
      at: (band + 0.5) / this.count,
      text: field.bare(this.levels[band * this.levelsPerBand]!),
    });
    this.scale = { ...field.scale, isLog: false, ticks: () => range(this.count).map(tick) };
  }

  ofRank = (rank: number) => Math.floor(rank / this.levelsPerBand);

  between(low: number, high: number): [Field, Range | null] {
    const first = Math.floor(Math.max(low, 0) * this.count) * this.levelsPerBand;
    const covered = this.levels.slice(first, Math.ceil(high * this.count) * this.levelsPerBand);
    return [this.field, covered.length && covered.length < this.levels.length ? [covered[0]!, covered.at(-1)!] : null];
  }
}

function cellBox(frame: Frame, across: Bands, up: Bands, cell: number): Box {
  const [column, line] = [cell % across.count, Math.floor(cell / across.count)];
  const gap = Math.max(across.count, up.count) > 16 ? 0 : 1;
  return {
    left: Math.round(frame.x(column / across.count)) + gap,
    right: Math.round(frame.x((column + 1) / across.count)) - gap,
    top: Math.round(frame.y((line + 1) / up.count)) + gap,
    bottom: Math.round(frame.y(line / up.count)) - gap,
  };
}

const middle = ({ left, right, top, bottom }: Box): Point => [(left + right) / 2, (top + bottom) / 2];

function drawCell(pen: Pen, box: Box, text: string, colour: string, textColour: string) {
  const roomy = box.bottom - box.top >= 16 && box.right - box.left >= 30;
  pen.fill(box, colour, roomy ? 3 : 0);
  if (roomy && pen.width(text) + 4 < box.right - box.left)
    pen.text(text, middle(box), { align: "center", colour: textColour });
}

function drawStockCell(pen: Pen, box: Box) {
  pen.outline(box, pen.ink.paper, 6);
  pen.outline(box, pen.ink.text, 2);
}

const outlineKey = (text: string): Key => ({
  text,
  sample: (pen, [x, y]) => pen.outline({ left: x - 5, right: x + 5, top: y - 5, bottom: y + 5 }, pen.ink.text, 2),
});

function rampEnds({ column }: Field, low: number, high: number): [number, number] {
  const spare = Math.max(RAMP_SPAN_MIN * Math.abs(high) - (high - low), 0) / 2;
  return [low - spare, Math.min(high + spare, column.unit === "share" ? Math.max(high, 1) : Infinity)];
}

const drawHeatMap =
  (study: Study, rows: Int32Array, across: Bands, up: Bands, metric: Field): Draw =>
  (pen, box) => {
    const [columns, lines, feasible] = [across.field.ranks, up.field.ranks, study.column("feasible")];
    const cellOf = (row: number) => up.ofRank(lines[row]!) * across.count + across.ofRank(columns[row]!);
    const name = `cells ${across.field.name} ${up.field.name}`;
    const best = [...bestRows(study, rows, metric, { name, count: across.count * up.count, of: cellOf })];
    const counts = (row: number) => row >= 0 && feasible[row] !== 0 && !Number.isNaN(metric.values[row]);
    const [low = NaN, high = NaN] = extent(best.filter(counts), (row) => metric.values[row]);
    const [from, to] = rampEnds(metric, low, high);
    const [start, span] = [metric.scale.at(from), metric.scale.at(to) - metric.scale.at(from)];
    const error = samplingError(study, metric, best.filter(counts));
    const isFlat = !(span > 0 && high > low);
    const stockCell = best.findIndex((row) => row >= 0 && study.isStock(row));

    const keys: Key[] = isFlat
      ? [{ text: "Cells show", heading: true }, { text: metric.title }]
      : rampKeys(metric.title, metric.bare(from), metric.bare(to));
    if (stockCell >= 0) keys.push(outlineKey(`As on the ${lowered(study.stock.name)}`));
    if (error) keys.push({ text: `${errorText(error)}${high - low < error * low ? ", covers every difference" : ""}` });
    const frame = drawFrame(pen, drawLegend(pen, box, keys), across, up, false);
    const cells = best.map((row, cell) => ({ row, box: cellBox(frame, across, up, cell) }));
    for (const { row, box } of cells) {
      const colour = pen.ink.ramp[rampStep(isFlat ? 0.5 : (metric.positions[row]! - start) / span)]!;
      const excuse = row < 0 ? "" : study.hasFailed(row) ? "failed" : feasible[row] === 0 ? "infeasible" : "";
      if (counts(row)) drawCell(pen, box, metric.bare(metric.values[row]!), colour, textOn(colour));
      else pen.faded(excuse ? 1 : 0.4, () => drawCell(pen, box, excuse, pen.ink.grid, pen.ink.muted));
    }
    if (stockCell >= 0) drawStockCell(pen, cells[stockCell]!.box);

    const filled = cells.filter(({ row }) => row >= 0);
    const marks = filled.map(({ row, box }) => designMark(study, row, middle(box), [metric]));
    function brush(from: Point, to: Point) {
      const box = between(frame.area, from, to);
      const columns = across.between(frame.acrossAt(box.left), frame.acrossAt(box.right));
      return { box, apply: () => setFilters(columns, up.between(frame.upAt(box.bottom), frame.upAt(box.top))) };
    }
    return { marks, brush, markAt: (point) => marks[filled.findIndex(({ box }) => holds(box, point))] };
  };

export function HeatMapCard(view: View) {
  const { study } = view;
  const axes = sort(study.axes, (axis) => -axis.levels!.length);
  const [across, acrossMenu] = fieldMenu(view, "hx", "Columns", columnsOf(axes), axes[0]!);
  const others = axes.filter((axis) => axis !== across);
  const [up, upMenu] = fieldMenu(view, "hy", "Rows", columnsOf(others), others[0]!);
  const [metric, metricMenu] = fieldMenu(view, "hz", "Colour", study.metrics, study.mainMetric);
  const { rows, notes, menu } = sliceOf(view, [across, up], "cell", metric);
  if ([across, up].some((axis) => axis.levels!.length > BANDS_MAX))
    notes.push(`A cell spans several values, and shows the ${superlative(metric)} among them.`);
  return (
    <SweepPlot
      view={view}
      fields={[metric]}
      id="heat-map"
      title="Two axes together"
      summary={`${metric.label} over ${lowered(across.label)} and ${lowered(up.label)}`}
      note={notes.join(" ")}
      draw={drawHeatMap(study, rows, new Bands(across), new Bands(up), metric)}
    >
      {metricMenu} over {acrossMenu} and {upMenu} {menu}
    </SweepPlot>
  );
}
