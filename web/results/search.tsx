// How a sampled sweep is getting on: an objective design by design with the best so far, and the growth of the front.
import type { Analysis } from "../api/types";
import { drawFrame, type Frame } from "../plot/frame";
import { dotKey, drawLegend } from "../plot/legend";
import { continuousScale } from "../plot/measure";
import { type Box, holds, type Pen, type Point, splitBox } from "../plot/pen";
import type { Draw } from "../plot/scene";
import { lowered } from "../text/names";
import { SweepPlot } from "./about";
import { Cloud } from "./cloud";
import type { Field } from "./field";
import { colouring, filteredKeys } from "./marks";
import { columnsOf, fieldMenu, type View } from "./view";

/** The selected designs that were the best when they came. */
function records({ study, selection }: View, objective: Field): number[] {
  const [rows, feasible]: [number[], Float64Array] = [[], study.column("feasible")];
  let best = NaN;
  for (const row of selection.rows)
    if (feasible[row] !== 0 && objective.beats(objective.values[row]!, best)) {
      best = objective.values[row]!;
      rows.push(row);
    }
  return rows;
}

function steps(points: Point[], { area }: Frame): Point[] {
  return points.flatMap(([x, y], i): Point[] => [
    [x, y],
    [Math.max(points[i + 1]?.[0] ?? area.right, x), y],
  ]);
}

function drawHypervolume(pen: Pen, box: Box, { progress }: Analysis) {
  const across = {
    title: "Designs run",
    scale: continuousScale(0, progress.at(-1)?.designs ?? 1, { name: "", per: 1 }),
  };
  const up = { title: "Hypervolume of the front (%)", scale: continuousScale(0, 1, { name: "%", per: 0.01 }) };
  const frame = drawFrame(pen, box, across, up);
  const points = progress.map(({ designs, hypervolume }): Point => [
    frame.x(across.scale.at(designs)),
    frame.y(up.scale.at(hypervolume)),
  ]);
  pen.line(points, pen.ink.front, 2);
  if (points.length) pen.dot(points.at(-1)!, 3.5, pen.ink.front);
}

const drawSearch =
  (view: View, objective: Field, analysis: Analysis): Draw =>
  (pen, box) => {
    const keys = [
      dotKey("A design", pen.ink.accent),
      dotKey("The best so far", pen.ink.front),
      ...filteredKeys(view.selection, pen.ink),
    ];
    if (view.study.anyInfeasible) keys.push(dotKey("Breaks a constraint", undefined, pen.ink.faint));
    const [left, right] = splitBox(drawLegend(pen, box, keys), 2, 24) as [Box, Box];
    const design = view.study.field("design");
    const frame = drawFrame(pen, left, design, objective);
    const cloud = new Cloud(view, frame, design, objective);
    const best = records(view, objective);
    cloud.draw(pen, colouring(undefined, pen.ink));
    pen.line(steps(best.map(cloud.at), frame), pen.ink.front, 2);
    drawHypervolume(pen, right, analysis);
    function markAt(point: Point) {
      const row = cloud.rowAt(point);
      return row === undefined ? undefined : cloud.mark(row);
    }
    return {
      marks: best.map(cloud.mark),
      markAt,
      brush: (from, to) => (holds(left, from) ? cloud.brush(from, to) : undefined),
    };
  };

export function SearchCard({ analysis, ...view }: View & { analysis: Analysis }) {
  const { objectives } = view.study;
  const [objective, menu] = fieldMenu(view, "so", "Objective", columnsOf(objectives), objectives[0]!);
  return (
    <SweepPlot
      view={view}
      fields={[objective]}
      id="search"
      title="Search progress"
      summary={`Progress of the search in ${lowered(objective.label)}`}
      note="The hypervolume is the whole sweep's. Once the curves are flat, a larger budget is unlikely to find much more."
      draw={drawSearch(view, objective, analysis)}
    >
      in {menu}
    </SweepPlot>
  );
}
