// A dot for each design, against two fields: shapes for a few, pixels for many.
import { range } from "d3-array";
import type { Frame } from "../plot/frame";
import type { Pen, Point } from "../plot/pen";
import { pixelOf, Raster } from "../plot/raster";
import { between, REACH, type Scene } from "../plot/scene";
import type { Field } from "./field";
import { type Colouring, designMark, SHAPES_MAX } from "./marks";
import { brushedRange, setFilters } from "./selection";
import type { View } from "./view";

const STRIDE = 101;

export class Cloud {
  readonly isDense: boolean;

  constructor(
    private view: View,
    private frame: Frame,
    private x: Field,
    private y: Field,
  ) {
    this.isDense = view.selection.rows.length > SHAPES_MAX;
  }

  at = (row: number): Point => [this.frame.x(this.x.positions[row]!), this.frame.y(this.y.positions[row]!)];
  has = (row: number) => !Number.isNaN(this.x.values[row]! + this.y.values[row]!);
  mark = (row: number) => designMark(this.view.study, row, this.at(row), [this.y, this.x]);

  /** Designs that the filters leave out, or that break a constraint, lie behind in grey. */
  private drawPixels(pen: Pen, { palette, indexOf }: Colouring) {
    const { study, selection } = this.view;
    const [xs, ys, feasible, { mask, rows }] = [
      this.x.positions,
      this.y.positions,
      study.column("feasible"),
      selection,
    ];
    const [raster, pixels] = [new Raster(this.frame.area), palette.map(pixelOf)];
    const [unselected, infeasible] = [pixelOf(pen.ink.grid), pixelOf(pen.ink.faint)];
    for (let row = 0; row < mask.length; row++) if (!mask[row]) raster.dot(xs[row]!, ys[row]!, unselected);
    if (this.isDense) {
      if (feasible.includes(0))
        for (const row of rows) if (feasible[row] === 0) raster.dot(xs[row]!, ys[row]!, infeasible);
      // In a scattered order, or the last axis values would hide all the others.
      for (let start = 0; start < STRIDE; start++)
        for (let i = start; i < rows.length; i += STRIDE) {
          const row = rows[i]!;
          if (feasible[row] !== 0) raster.dot(xs[row]!, ys[row]!, pixels[indexOf(row)]!);
        }
    }
    raster.drawOn(pen);
  }

  draw(pen: Pen, colours: Colouring) {
    const { study, selection } = this.view;
    if (study.length > SHAPES_MAX) this.drawPixels(pen, colours);
    else for (const row of range(study.length)) if (!selection.mask[row]) pen.dot(this.at(row), 3, pen.ink.grid);
    if (this.isDense) return;
    const [radius, feasible] = [selection.rows.length > 300 ? 2.75 : 4, study.column("feasible")];
    for (const row of selection.rows)
      if (feasible[row] === 0) pen.dot(this.at(row), radius - 0.75, undefined, pen.ink.faint);
      else pen.dot(this.at(row), radius, colours.palette[colours.indexOf(row)], pen.ink.paper, 0.75);
  }

  /** The nearest selected design within reach. */
  rowAt([x, y]: Point): number | undefined {
    const [xs, ys, { frame }] = [this.x.positions, this.y.positions, this];
    let [nearest, reach]: [number | undefined, number] = [undefined, REACH ** 2];
    for (const row of this.view.selection.rows) {
      const distance = (frame.x(xs[row]!) - x) ** 2 + (frame.y(ys[row]!) - y) ** 2;
      if (distance <= reach) [nearest, reach] = [row, distance];
    }
    return nearest;
  }

  brush: NonNullable<Scene["brush"]> = (from, to) => {
    const { frame, x, y } = this;
    const box = between(frame.area, from, to);
    const across = brushedRange(x, frame.acrossAt(box.left), frame.acrossAt(box.right));
    return {
      box,
      apply: () => setFilters([x, across], [y, brushedRange(y, frame.upAt(box.top), frame.upAt(box.bottom))]),
    };
  };
}
