// Drawing on a canvas, in CSS pixels: text, lines and the marks that the plots share.
import type { Ink } from "./ink";

export type Point = readonly [x: number, y: number];

export interface Box {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

interface TextStyle {
  align?: CanvasTextAlign;
  colour?: string;
  size?: number;
  bold?: boolean;
  /** Longer text is cut. */
  room?: number;
  /** A patch of paper behind it keeps it readable over marks. */
  backed?: boolean;
}

export class Pen {
  private font = "";

  constructor(
    readonly context: CanvasRenderingContext2D,
    readonly ink: Ink,
  ) {}

  width(text: string, { size = 11.5, bold }: TextStyle = {}) {
    const font = `${bold ? 600 : 400} ${size}px ${this.ink.font}`;
    if (font !== this.font) this.context.font = this.font = font;
    return this.context.measureText(text).width;
  }

  /** Centred on y. Returns its width. */
  text(text: string, [x, y]: Point, style: TextStyle = {}) {
    const { context, ink } = this;
    let width = this.width(text, style);
    while (width > (style.room ?? Infinity) && text.length > 2)
      width = this.width((text = `${text.slice(0, -2)}…`), style);
    const left = x - (style.align === "right" ? width : style.align === "center" ? width / 2 : 0);
    const patch = { left: left - 3, right: left + width + 3, top: y - 7.5, bottom: y + 7 };
    if (style.backed) this.faded(0.85, () => this.fill(patch, ink.paper, 3));
    Object.assign(context, { textBaseline: "middle", fillStyle: style.colour ?? ink.muted });
    context.fillText(text, left, y);
    return width;
  }

  /** Above a line, from its start. */
  textAlong(text: string, from: Point, to: Point, style: TextStyle) {
    const { context } = this;
    const upright = context.getTransform();
    context.translate(...from);
    context.rotate(Math.atan2(to[1] - from[1], to[0] - from[0]));
    this.text(text, [22, -9], style);
    context.setTransform(upright);
  }

  /** The text as it is if it fits, or else in two lines, broken at the last space or dot that lets the first fit. */
  fold(text: string, style: TextStyle): string[] {
    const fits = (part: string) => this.width(part, style) <= (style.room ?? Infinity);
    const breaks = [...text.matchAll(/[ .]/g)].map(({ index }) => index + 1);
    const at = fits(text) ? undefined : breaks.filter((end) => fits(text.slice(0, end).trim())).at(-1);
    return at ? [text.slice(0, at).trim(), text.slice(at)] : [text];
  }

  /** The text in as many lines as it takes, broken at spaces. */
  wrap(text: string, style: TextStyle): string[] {
    const lines: string[] = [];
    for (const word of text.match(/\S+/g) ?? []) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && this.width(longer, style) <= (style.room ?? Infinity)) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  }

  line(points: Point[], colour: string, width = 1, dashes: number[] = []) {
    const { context } = this;
    Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
    context.setLineDash(dashes);
    context.beginPath();
    for (const [x, y] of points) context.lineTo(x, y);
    context.stroke();
    context.setLineDash([]);
  }

  horizontal(y: number, ends: [number, number], colour: string, width?: number, dashes?: number[]) {
    const points = ends.map((x): Point => [x, y]);
    this.line(points, colour, width, dashes);
  }

  vertical(x: number, ends: [number, number], colour: string, width?: number, dashes?: number[]) {
    const points = ends.map((y): Point => [x, y]);
    this.line(points, colour, width, dashes);
  }

  fill({ left, top, right, bottom }: Box, colour: string, radius = 0) {
    this.context.beginPath();
    this.context.roundRect(left, top, right - left, bottom - top, radius);
    this.paint(colour);
  }

  outline({ left, top, right, bottom }: Box, colour: string, width: number) {
    this.context.beginPath();
    this.context.roundRect(left, top, right - left, bottom - top, 3);
    this.paint(undefined, colour, width);
  }

  dot([x, y]: Point, radius: number, fill?: string, edge?: string, edgeWidth = 1.5) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.paint(fill, edge, edgeWidth);
  }

  /** The stock GPU's mark. It is hollow, so that a design in the same place shows through. */
  diamond([x, y]: Point, radius = 8.5) {
    const corners: Point[] = [
      [x, y - radius],
      [x + radius, y],
      [x, y + radius],
      [x - radius, y],
      [x, y - radius],
    ];
    this.line(corners, this.ink.paper, 4);
    this.line(corners, this.ink.text, 1.75);
  }

  faded(alpha: number, draw: () => void) {
    this.context.globalAlpha = alpha;
    draw();
    this.context.globalAlpha = 1;
  }

  private paint(fill?: string, edge?: string, lineWidth = 1) {
    const { context } = this;
    if (fill) {
      context.fillStyle = fill;
      context.fill();
    }
    if (edge) {
      context.strokeStyle = edge;
      context.lineWidth = lineWidth;
      context.stroke();
    }
  }
}

/** Boxes side by side. */
export function splitBox(box: Box, count: number, gap: number): Box[] {
  const step = (box.right - box.left + gap) / count;
  return Array.from({ length: count }, (_, i) => ({
    ...box,
    left: box.left + i * step,
    right: box.left + (i + 1) * step - gap,
  }));
}

export const holds = (box: Box, [x, y]: Point) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
