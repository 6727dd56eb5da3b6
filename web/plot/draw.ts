// Draws a figure on a canvas, which stays quick at sizes where SVG would not.
import { max, min, ticks } from "d3-array";
import { scaleLinear, scaleLog, scalePoint } from "d3-scale";
import type { Value } from "../api";
import { show, tick, title } from "../format";
import { isNumeric, type Dimension, type Figure, type Point } from "./lines";
import { colourOf, dashesOf } from "./style";

const MARGIN = { top: 30, right: 28, bottom: 50, left: 64 };
const INSET = 20;
const LABELLED_VALUES_MAX = 16;
const MARKED_POINTS_MAX = 2000;

/** A point, and where it was drawn. */
export interface Mark {
  left: number;
  top: number;
  point: Point;
}

type Pen = CanvasRenderingContext2D;

/** Values that grow by factors get a logarithmic axis, on which they are evenly spaced. */
function isGeometric(values: number[]): boolean {
  const [first, middle, last] = [values[0]!, values[values.length >> 1]!, values.at(-1)!];
  const share = (values.length >> 1) / (values.length - 1);
  const logarithmic = Math.log(middle / first) / Math.log(last / first);
  return first > 0 && Math.abs(logarithmic - share) < Math.abs((middle - first) / (last - first) - share) - 1e-9;
}

function horizontalScale({ values }: Dimension, range: [number, number]): (value: Value) => number {
  if (!isNumeric(values) || values.length < 2) {
    const scale = scalePoint<Value>(values, range).padding(0.5);
    return (value) => scale(value)!;
  }
  const scale = (isGeometric(values) ? scaleLog() : scaleLinear()).domain([values[0]!, values.at(-1)!]).range(range);
  return (value) => scale(value as number);
}

/** The values that were swept, or round numbers in place of a long, even run of them. */
function labelledValues({ values, column }: Dimension): Value[] {
  if (values.length <= LABELLED_VALUES_MAX || column.unit === "bytes") return values;
  return isNumeric(values) && !isGeometric(values) ? ticks(values[0]!, values.at(-1)!, 10) : values;
}

function drawHorizontalAxis(pen: Pen, x: Dimension, across: (value: Value) => number, width: number, bottom: number) {
  pen.textAlign = "center";
  let free = 0;
  for (const value of labelledValues(x)) {
    const text = show(value, x.column);
    const half = pen.measureText(text).width / 2;
    if (across(value) - half < free) continue;
    pen.fillText(text, across(value), bottom + 16);
    pen.fillRect(Math.round(across(value)), bottom, 1, 4);
    free = across(value) + half + 14;
  }
  pen.fillText(title(x.column), (MARGIN.left + width - MARGIN.right) / 2, bottom + 38);
}

function drawLines(pen: Pen, { lines, others }: Figure, place: (point: Point) => Mark): Mark[] {
  const placed = lines.map(({ points }) => points.map(place));
  const all = placed.flat();
  const crowded = all.length > MARKED_POINTS_MAX;
  pen.lineWidth = crowded ? 1 : 1.75;
  pen.lineJoin = "round";
  lines.forEach(({ indices }, number) => {
    const marks = placed[number]!;
    pen.strokeStyle = pen.fillStyle = colourOf(others[0], indices[0]);
    pen.setLineDash(dashesOf(others[1], indices[1]));
    pen.beginPath();
    for (const { left, top } of marks) pen.lineTo(left, top);
    pen.stroke();
    if (crowded && marks.length > 1) return;
    for (const { left, top } of marks) {
      pen.beginPath();
      pen.arc(left, top, 3, 0, 2 * Math.PI);
      pen.fill();
    }
  });
  return all;
}

export function draw(canvas: HTMLCanvasElement, figure: Figure): Mark[] {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const pen = canvas.getContext("2d")!;
  const theme = getComputedStyle(canvas);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = `12px ${theme.fontFamily}`;
  pen.textBaseline = "middle";

  // The vertical axis includes zero, so that a small difference looks small.
  const heights = figure.lines.flatMap(({ points }) => points.map(({ y }) => y));
  const bottom = height - MARGIN.bottom;
  const domain = [Math.min(0, min(heights) ?? 0), Math.max(0, max(heights) ?? 0) || 1];
  const up = scaleLinear(domain, [bottom, MARGIN.top]).nice(6);
  const across = horizontalScale(figure.x, [MARGIN.left + INSET, width - MARGIN.right - INSET]);

  pen.textAlign = "right";
  for (const value of up.ticks(6)) {
    pen.fillStyle = theme.getPropertyValue(value ? "--rule" : "--muted");
    pen.fillRect(MARGIN.left, Math.round(up(value)), width - MARGIN.left - MARGIN.right, 1);
    pen.fillStyle = theme.getPropertyValue("--muted");
    pen.fillText(tick(value, figure.y), MARGIN.left - 8, up(value));
  }
  pen.textAlign = "left";
  pen.fillText(title(figure.y), 16, 10);
  drawHorizontalAxis(pen, figure.x, across, width, bottom);
  return drawLines(pen, figure, (point) => ({ left: across(point.x), top: up(point.y), point }));
}
