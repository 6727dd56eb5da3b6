// Every design against two metrics, with a front and the stock GPU marked.
import { range, sort } from "d3-array";
import { drawFrame, type Frame } from "../plot/frame";
import { dotKey, drawLegend, type Key, stockKey } from "../plot/legend";
import type { Pen, Point } from "../plot/pen";
import { type Draw, markAt } from "../plot/scene";
import { listed, lowered } from "../text/names";
import { SweepPlot } from "./about";
import { Cloud } from "./cloud";
import type { Field } from "./field";
import { colouring, filteredKeys, stockMark } from "./marks";
import { servingOf } from "./serving";
import { columnsOf, fieldMenu, optionalFieldMenu, type View } from "./view";

const RINGS_MAX = 200;

/** Designs to ring. */
interface Front {
  name: string;
  rows: () => number[];
  /** Whether x and y are among what it is best in, so that it has an edge in the plot. */
  hasEdge: boolean;
}

/** Those that no other of them beats in both. `rows` ascend in x. */
function edgeOf(rows: number[], x: Field, y: Field): number[] {
  const edge: number[] = [];
  for (const row of x.better === "min" ? rows : [...rows].reverse()) {
    const last = edge.at(-1);
    if (last !== undefined && !y.beats(y.values[row]!, y.values[last]!)) continue;
    if (last !== undefined && x.values[row] === x.values[last]) edge.pop();
    edge.push(row);
  }
  return edge;
}

const staircase = (points: Point[]) =>
  points.flatMap((here, i): Point[] => [[here[0], (points[i - 1] ?? here)[1]], here]);

/** Of some designs, those that are selected and have a place, ascending in x. The name keeps their order. */
function placed({ study, selection }: View, name: string, rows: () => number[], x: Field, y: Field) {
  return study
    .kept(`${name} ${x.name}`, () => sort(rows(), (row) => x.values[row]))
    .filter((row) => selection.mask[row] && !Number.isNaN(x.values[row]! + y.values[row]!));
}

function drawFront(pen: Pen, cloud: Cloud, front: number[]) {
  if (front.length > RINGS_MAX) return cloud.pickOut(pen, front, pen.ink.front);
  for (const at of front.map(cloud.at)) pen.dot(at, cloud.isDense ? 3.5 : 6.5, undefined, pen.ink.front);
}

/** A patch behind the name would hide a design, so only a dense cloud gets one. */
function drawStock(pen: Pen, { area }: Frame, at: Point, name: string, backed: boolean) {
  pen.horizontal(at[1], [area.left, area.right], pen.ink.faint, 1, [3, 4]);
  pen.vertical(at[0], [area.top, area.bottom], pen.ink.faint, 1, [3, 4]);
  pen.diamond(at, 10);
  const before = at[0] > area.right - 120;
  pen.text(name, [at[0] + (before ? -12 : 12), at[1] - 13], {
    align: before ? "right" : "left",
    colour: pen.ink.text,
    backed,
  });
}

const drawScatter =
  (view: View, x: Field, y: Field, tint: Field | undefined, { name, rows, hasEdge }: Front): Draw =>
  (pen, box) => {
    const { study, selection } = view;
    const colours = colouring(tint, pen.ink);
    const hasStock = x.stockPosition + y.stockPosition >= 0;
    const ascending = (rows: number[]) => sort(rows, (row) => x.values[row]);
    const front = rows();
    const keys: Key[] = [
      ...colours.keys,
      dotKey(name, front.length > RINGS_MAX ? pen.ink.front : undefined, pen.ink.front),
      ...filteredKeys(selection, pen.ink),
    ];
    if (study.anyInfeasible) keys.push(dotKey("Breaks a constraint", undefined, pen.ink.faint));
    if (hasStock) keys.push(stockKey(study.stock.name));

    const frame = drawFrame(pen, drawLegend(pen, box, keys), x, y);
    const cloud = new Cloud(view, frame, x, y);
    cloud.draw(pen, colours);
    if (hasEdge) pen.line(staircase(edgeOf(front, x, y).map(cloud.at)), pen.ink.front, 1.25);
    drawFront(pen, cloud, front);
    const stock = hasStock ? [stockMark(study, [frame.x(x.stockPosition), frame.y(y.stockPosition)], [y, x])] : [];
    for (const { at } of stock) drawStock(pen, frame, at, study.stock.name, cloud.isDense);

    const visited = cloud.isDense ? front : ascending([...selection.rows].filter(cloud.has));
    function nearest(point: Point) {
      const row = cloud.rowAt(point);
      return markAt({ marks: row === undefined ? stock : [...stock, cloud.mark(row)] }, point);
    }
    return { marks: visited.map(cloud.mark), markAt: nearest, brush: cloud.brush };
  };

function tintMenuOf(view: View, key: string, usual: Field | undefined) {
  const { settings, winners, metrics } = view.study;
  const options = [...columnsOf([...settings, ...winners, view.study.field("bottleneck")]), ...metrics];
  return optionalFieldMenu(view, key, "Colour", options, usual);
}

export function ScatterCard(view: View) {
  const { study } = view;
  const options = [...study.metrics, ...columnsOf(study.settings)];
  const [first, ...rest] = study.objectives;
  const serving = servingOf(study);
  const inServingPlot = serving ? [serving.rate, ...serving.latencies] : [];
  const rivals = [...rest, ...["power_w", "area_mm2"].map((name) => study.field(name))].filter(
    (field) => field !== first && !(inServingPlot.includes(field) && inServingPlot.includes(first!)),
  );
  const [y, yMenu] = fieldMenu(view, "sy", "Vertical", options, first!);
  const [x, xMenu] = fieldMenu(view, "sx", "Horizontal", options, rivals.find((field) => field.varies) ?? rivals[0]!);
  const [tint, tintMenu] = tintMenuOf(view, "sc", study.axes[0]);
  const front = {
    name: "Pareto front",
    rows: () => placed(view, "front", () => study.front, x, y),
    hasEdge: Boolean(x.column.direction && y.column.direction),
  };
  const objectives = listed(study.objectives.map((field) => lowered(field.label)));
  return (
    <SweepPlot
      view={view}
      fields={[x, y, tint]}
      id="trade-off"
      title="Trade-off"
      summary={`${y.label} against ${lowered(x.label)}`}
      note={`The front holds the designs that no other of the whole sweep beats in ${objectives}${rest.length ? " at once" : ""}.`}
      draw={drawScatter(view, x, y, tint, front)}
    >
      {yMenu} against {xMenu} by {tintMenu}
    </SweepPlot>
  );
}

/** A server trades the tokens of all its users against the wait of each. */
export function ServingCard(view: View) {
  const { study } = view;
  const { rate, latencies } = servingOf(study)!;
  const [x, xMenu] = fieldMenu(view, "tx", "Latency", columnsOf(latencies), latencies[0]!);
  const [tint, tintMenu] = tintMenuOf(view, "tc", study.axes.find((axis) => !axis.isParameter) ?? study.axes[0]);
  const feasible = () => range(study.length).filter((row) => study.column("feasible")[row] !== 0);
  const front = {
    name: "Unbeaten in both",
    rows: () => edgeOf(placed(view, "feasible", feasible, x, rate), x, rate),
    hasEdge: true,
  };
  return (
    <SweepPlot
      view={view}
      fields={[x, rate, tint]}
      id="serving"
      title="Tokens against latency"
      summary={`${rate.label} against ${lowered(x.label)}`}
      note="Up and to the left is better. Tokens are those of all sequences, on all of a design's GPUs together."
      draw={drawScatter(view, x, rate, tint, front)}
    >
      {lowered(rate.label)} against {xMenu} by {tintMenu}
    </SweepPlot>
  );
}
