// A group's cases, simulated against measured. A perfect model would put them all on the diagonal.
import { extent, sort } from "d3-array";
import { format } from "d3-format";
import type { Accuracy, Case, CaseGroup } from "../api/types";
import { drawFrame } from "../plot/frame";
import { dotKey, drawLegend } from "../plot/legend";
import { continuousScale } from "../plot/measure";
import type { Point } from "../plot/pen";
import type { Draw, Tip } from "../plot/scene";
import { gpuName } from "../text/names";
import { rounded } from "../text/numbers";
import { spellUnit } from "../text/units";
import { errorUnit } from "./figures";

type Simulated = Case & { simulated: number; error_percent: number };

function tipOf(each: Simulated, unit: string, { in_points }: CaseGroup, { sources }: Accuracy): Tip {
  const { name, gpu, source, measured, simulated, error_percent } = each;
  const lines = {
    GPU: gpuName(gpu),
    Measured: `${rounded(measured)} ${unit}`,
    Simulated: `${rounded(simulated)} ${unit}`,
    Error: format("+.1f")(error_percent) + errorUnit(in_points),
    Source: sources[source]?.authors ?? source,
  };
  return { title: name, lines: Object.entries(lines) };
}

export const drawParity =
  (group: CaseGroup, comparison: Accuracy): Draw =>
  (pen, box) => {
    const { ink, context } = pen;
    const cases = sort(
      group.cases.filter((each): each is Simulated => each.simulated !== undefined),
      (each) => each.measured,
    );
    const [low = 0, high = 1] = extent(cases.flatMap(({ measured, simulated }) => [measured, simulated]));
    const [unit, scale] = [
      spellUnit(group.unit),
      continuousScale(low, high, { name: group.unit, per: 1 }, !group.in_points),
    ];
    const [fitted, held] = ink.series;
    const keys = [
      ...(cases.some(({ held_out }) => held_out) ? [dotKey("Held out", held)] : []),
      ...(cases.some(({ held_out }) => !held_out) ? [dotKey("Fitted", fitted)] : []),
      ...(group.target_percent ? [dotKey(`The target, ±${group.target_percent}%`, ink.grid, ink.faint)] : []),
    ];
    const frame = drawFrame(
      pen,
      drawLegend(pen, box, keys),
      { title: `Measured (${unit})`, scale },
      { title: `Simulated (${unit})`, scale },
    );
    const at = (measured: number, simulated: number): Point => [
      frame.x(scale.at(measured)),
      frame.y(scale.at(simulated)),
    ];

    const [first, last, slack] = [scale.valueAt(0), scale.valueAt(1), group.target_percent / 100];
    const { left, top, right, bottom } = frame.area;
    context.save();
    context.beginPath();
    context.rect(left, top, right - left, bottom - top);
    context.clip();
    pen.line(
      [
        at(first, first * (1 - slack)),
        at(last, last * (1 - slack)),
        at(last, last * (1 + slack)),
        at(first, first * (1 + slack)),
      ],
      ink.grid,
    );
    context.fillStyle = ink.faint;
    pen.faded(0.25, () => context.fill());
    pen.line([at(first, first), at(last, last)], ink.muted);
    context.restore();

    const marks = cases.map((each) => ({
      at: at(each.measured, each.simulated),
      tip: () => tipOf(each, unit, group, comparison),
      href: each.runs?.[0] && `/jobs/${each.runs[0].job}`,
    }));
    for (const { held_out, measured, simulated } of sort(cases, (each) => Number(each.held_out)))
      pen.dot(at(measured, simulated), 3.25, held_out ? held : fitted, ink.paper, 0.5);
    return { marks };
  };
