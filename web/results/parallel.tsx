// Parallel coordinates: a line for each design, through its settings and then its results. Each axis takes a brush.
import { least, pairs, range } from "d3-array";
import { Frame, spaced } from "../plot/frame";
import { drawLegend, type Key, rampKeys } from "../plot/legend";
import type { Pen, Point } from "../plot/pen";
import { pixelsOf, Raster } from "../plot/raster";
import { between, type Draw, type Scene } from "../plot/scene";
import { drawBundles } from "../plot/bundles";
import { lowered } from "../text/names";
import { SweepPlot } from "./about";
import type { Field } from "./field";
import { designMark, filteredKeys } from "./marks";
import { brushedRange, type Range, setFilters } from "./selection";
import { fieldMenu, type View } from "./view";

const LINES_MAX = 400;
const BRUSH_REACH = 7;
const MARGIN = { left: 66, right: 112, top: 50 };
const TITLE = { align: "center", bold: true, size: 12 } as const;

/** Where axes stand close, every other title is raised by this much, so that each has the room of two. */
const STAGGER = 32;

const STOCK_DASHES = [6, 4];

const isPlaced = ([, y]: Point) => !Number.isNaN(y);

class Parallel {
  constructor(
    private view: View,
    private fields: Field[],
    private tint: Field,
    private frame: Frame,
    private stagger: number,
  ) {}

  private x = (axis: number) => Math.round(this.frame.x(axis / (this.fields.length - 1)));

  private path = (position: (field: Field) => number) =>
    this.fields.map((field, axis): Point => [this.x(axis), this.frame.y(position(field))]);

  private pathOf = (row: number) => this.path((field) => field.positions[row]!).filter(isPlaced);
  private isDrawn = (row: number) => !Number.isNaN(this.tint.values[row]);

  drawLines(pen: Pen) {
    const { study, selection } = this.view;
    const { shades } = this.tint;
    if (selection.rows.length > LINES_MAX) {
      const raster = new Raster(this.frame.area);
      drawBundles(
        raster,
        study.kept(`gaps ${this.tint.name}`, () => this.tint.values.includes(NaN))
          ? selection.rows.filter(this.isDrawn)
          : selection.rows,
        this.fields.map((field) => field.positions),
        shades,
        pixelsOf(pen.ink.ramp),
      );
      return raster.drawOn(pen);
    }
    const others = study.length > LINES_MAX ? [] : [...selection.others];
    for (const row of others.filter(this.isDrawn)) pen.line(this.pathOf(row), pen.ink.grid);
    pen.faded(selection.rows.length > 80 ? 0.5 : 0.8, () => {
      for (const row of selection.rows.filter(this.isDrawn))
        pen.line(this.pathOf(row), pen.ink.ramp[shades[row]!]!, 1.4);
    });
  }

  /** The line breaks at an axis on which the stock GPU has no place, since crossing it would give a value. */
  drawStock(pen: Pen) {
    const points = this.path((field) => field.stockPosition);
    for (const ends of pairs(points).filter((pair) => pair.every(isPlaced))) {
      pen.faded(0.7, () => pen.line(ends, pen.ink.paper, 4));
      pen.line(ends, pen.ink.text, 2, STOCK_DASHES);
    }
    for (const at of points.filter(isPlaced)) pen.diamond(at, 4);
  }

  private drawFilter(pen: Pen, axis: number, [low, high]: Range) {
    const y = (value: number, open: number) => {
      const position = this.fields[axis]!.scale.at(value);
      return this.frame.y(Number.isFinite(position) ? Math.max(0, Math.min(position, 1)) : open);
    };
    const box = {
      left: this.x(axis) - BRUSH_REACH,
      right: this.x(axis) + BRUSH_REACH,
      top: y(high, 1) - 4,
      bottom: y(low, 0) + 4,
    };
    pen.faded(0.2, () => pen.fill(box, pen.ink.accent, 3));
    pen.outline(box, pen.ink.accent, 1.5);
  }

  drawAxis(pen: Pen, field: Field, axis: number) {
    const { top, bottom } = this.frame.area;
    const [x, room] = [this.x(axis), this.x(1) - this.x(0) - 8];
    const filter = this.view.selection.filters.get(field);
    pen.vertical(x + 0.5, [top, bottom], pen.ink.muted);
    if (filter) this.drawFilter(pen, axis, filter);
    const raised = axis % 2 ? this.stagger : 0;
    const title = {
      ...TITLE,
      colour: pen.ink.text,
      room: Math.min(this.stagger ? 2 * room + 8 : room, axis ? Infinity : 2 * x),
    };
    pen
      .fold(field.label, title)
      .forEach((line, i, { length }) => pen.text(line, [x, top - raised - 14 * (1 + length - i)], title));
    if (raised) pen.vertical(x + 0.5, [top - raised - 19, top - 22], pen.ink.faint);
    pen.text([field.unitName, field.scale.isLog && "log"].filter(Boolean).join(", "), [x, top - 13], {
      align: "center",
      room,
    });
    // The last axis has the bottlenecks, whose names are long.
    const side = axis === this.fields.length - 1 ? 1 : -1;
    for (const tick of spaced(field.scale.ticks(field.names ? 8 : 4), bottom - top, () => 15)) {
      const y = this.frame.y(tick.at);
      pen.horizontal(y, [x + 3 * side, x], pen.ink.muted);
      pen.text(tick.text, [x + 9 * side, y], {
        align: side > 0 ? "left" : "right",
        backed: true,
        colour: pen.ink.text,
        size: 11,
        room: side > 0 ? MARGIN.right - 9 : Math.min(room, x - 9),
      });
    }
  }

  private markAt([x, y]: Point) {
    const { study, selection } = this.view;
    const along = this.frame.acrossAt(x) * (this.fields.length - 1);
    const [from, to] = [this.fields[Math.floor(along)], this.fields[Math.floor(along) + 1]];
    if (!from || !to || selection.rows.length > LINES_MAX) return undefined;
    const height = (row: number) =>
      this.frame.y(from.positions[row]! + (along % 1) * (to.positions[row]! - from.positions[row]!));
    const row = least(selection.rows.filter(this.isDrawn), (each) => Math.abs(height(each) - y));
    return row !== undefined && Math.abs(height(row) - y) < 4
      ? designMark(study, row, [x, height(row)], this.fields)
      : undefined;
  }

  private brush(from: Point, to: Point) {
    const { frame, fields } = this;
    const axis = least(range(fields.length), (each) => Math.abs(this.x(each) - from[0]))!;
    const box = {
      ...between(frame.area, from, to),
      left: this.x(axis) - BRUSH_REACH,
      right: this.x(axis) + BRUSH_REACH,
    };
    return {
      box,
      apply: () =>
        setFilters([fields[axis]!, brushedRange(fields[axis]!, frame.upAt(box.top), frame.upAt(box.bottom))]),
    };
  }

  get scene(): Scene {
    const { study, selection } = this.view;
    const rows = selection.rows.length > LINES_MAX ? [] : [...selection.rows.filter(this.isDrawn)];
    const marks = rows.map((row) => designMark(study, row, this.pathOf(row).at(-1)!, this.fields));
    return { marks, markAt: (point) => this.markAt(point), brush: (from, to) => this.brush(from, to) };
  }
}

const stockLineKey = (text: string): Key => ({
  text,
  sampleWidth: 26,
  sample: (pen, [x, y]) => pen.horizontal(y, [x - 13, x + 13], pen.ink.text, 2, STOCK_DASHES),
});

const drawParallel =
  (view: View, fields: Field[], tint: Field): Draw =>
  (pen, box) => {
    const hasStock = tint.stockPosition >= 0;
    const keys = tint.varies ? rampKeys(tint.title, tint.bare(tint.low), tint.bare(tint.high)) : [];
    if (view.study.length <= LINES_MAX) keys.push(...filteredKeys(view.selection, pen.ink));
    if (hasStock) keys.push(stockLineKey(view.study.stock.name));
    const { left, top, right, bottom } = drawLegend(pen, box, keys);
    const room = (right - left - MARGIN.left - MARGIN.right) / (fields.length - 1) - 8;
    const fits = ({ label }: Field) =>
      pen.fold(label, { ...TITLE, room }).every((line) => pen.width(line, TITLE) <= room);
    const stagger = fields.every(fits) ? 0 : STAGGER;
    const area = {
      left: left + MARGIN.left,
      top: top + MARGIN.top + stagger,
      right: right - MARGIN.right,
      bottom: bottom - 4,
    };
    const plot = new Parallel(view, fields, tint, new Frame(area), stagger);
    plot.drawLines(pen);
    if (hasStock) plot.drawStock(pen);
    fields.forEach((field, axis) => plot.drawAxis(pen, field, axis));
    return plot.scene;
  };

export function ParallelCard(view: View) {
  const { study } = view;
  const [tint, tintMenu] = fieldMenu(view, "pc", "Colour", study.metrics, study.ownObjectives[0]!);
  const settings = study.settings.filter((field) => field.levels?.length !== 1);
  const fields = [
    ...new Set([
      ...settings,
      ...study.winners,
      tint,
      ...study.ownObjectives,
      study.field("power_w"),
      study.field("bottleneck"),
    ]),
  ];
  return (
    <SweepPlot
      view={view}
      fields={fields}
      id="parallel"
      title="Every axis at once"
      summary={`Each design's settings and results, coloured by ${lowered(tint.label)}`}
      draw={drawParallel(view, fields, tint)}
    >
      a line for each design, coloured by {tintMenu}
    </SweepPlot>
  );
}
