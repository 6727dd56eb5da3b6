// Each improvement's gain against its cost. Up and to the left is better.
import { extent, sort } from "d3-array";
import type { Lever, Result } from "../api/types";
import { PlotCard } from "../plot/card";
import { drawFrame } from "../plot/frame";
import { dotKey, drawLegend, stockKey } from "../plot/legend";
import { continuousScale } from "../plot/measure";
import type { Box, Pen, Point } from "../plot/pen";
import type { Draw } from "../plot/scene";
import { choose, useLocation } from "../shell/location";
import { capital, labelOf, lowered } from "../text/names";
import { speedUp } from "../text/speed-up";
import { Select } from "../ui/choice";
import { GAIN_RULE, isGain } from "./levers";

const COSTS = ["area_mm2", "power_w", "energy_j"] as const;
const NAMED_MAX = 8;

const overlap = (a: Box, b: Box) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** Beside their dots. One that would lie on an earlier one, or on any dot, is left to its tip. */
function drawNames(pen: Pen, area: Box, dots: { text: string; at: Point }[], allDots: Point[]) {
  const taken = allDots.map(([x, y]): Box => ({ left: x - 5, right: x + 5, top: y - 4, bottom: y + 4 }));
  for (const { text, at } of dots) {
    const width = pen.width(text);
    const left = at[0] + 10 + width > area.right ? at[0] - 10 - width : at[0] + 10;
    const box = { left, right: left + width, top: at[1] - 7, bottom: at[1] + 7 };
    if (taken.some((other) => overlap(box, other))) continue;
    taken.push(box);
    pen.text(text, [left, at[1]], { colour: pen.ink.text, backed: true });
  }
}

const drawGains =
  (levers: Lever[], costName: string, costOf: (lever: Lever) => number): Draw =>
  (pen, box) => {
    const scaleOf = (values: number[]) => {
      const [low = 0, high = 0] = extent(values);
      return continuousScale(low, high, { name: "", per: 1 }, false);
    };
    const across = scaleOf([0, 1, ...levers.map(costOf)]);
    const up = scaleOf([1, 1.1, ...levers.map(({ speedup }) => speedup)]);
    const [gain, none] = [pen.ink.series[0]!, pen.ink.faint];
    const frame = drawFrame(
      pen,
      drawLegend(pen, box, [dotKey("Gain", gain), dotKey("No clear gain", undefined, none), stockKey("This design")]),
      { title: `Extra ${costName} (%)`, scale: across },
      { title: "Speed-up (×)", scale: up },
    );
    const place = (cost: number, speedup: number): Point => [frame.x(across.at(cost)), frame.y(up.at(speedup))];
    const dots = levers.map((lever) => ({
      lever,
      text: capital(lever.change),
      at: place(costOf(lever), lever.speedup),
    }));
    const helpful = dots.filter(({ lever }) => isGain(lever));
    for (const { lever, at } of dots) if (!isGain(lever)) pen.dot(at, 4, undefined, none);
    pen.diamond(place(0, 1), 7);
    drawNames(pen, frame.area, helpful.slice(0, NAMED_MAX), [place(0, 1), ...dots.map(({ at }) => at)]);
    for (const { at } of helpful) pen.dot(at, 5, gain, pen.ink.paper, 1);
    const lines = (lever: Lever) =>
      Object.entries({
        "Speed-up": speedUp(lever.speedup),
        [`Extra ${costName}`]: `${costOf(lever).toFixed(1)}%`,
      });
    return { marks: dots.map(({ lever, text, at }) => ({ at, tip: () => ({ title: text, lines: lines(lever) }) })) };
  };

export function Gains({ levers, result }: { levers: Lever[]; result: Result }) {
  const wanted = useLocation().searchParams.get("cost");
  const cost = COSTS.find((name) => name === wanted) ?? COSTS[0];
  const costName = lowered(labelOf(cost));
  const ranked = sort(levers, ({ speedup }) => -speedup);
  return (
    <PlotCard
      id="gains"
      title="Gain against cost"
      summary={`Speed-up against extra ${costName}`}
      note={`Each dot is the design run again with one change. ${GAIN_RULE}`}
      draw={drawGains(ranked, costName, (lever) => 100 * (lever[cost] / result.metrics[cost]! - 1))}
    >
      Speed-up against extra
      <Select
        class="inline"
        label="Cost"
        value={cost}
        options={COSTS.map((value) => ({ value, text: lowered(labelOf(value)) }))}
        onChange={(to) => choose({ cost: to })}
      />
    </PlotCard>
  );
}
