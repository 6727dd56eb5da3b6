// Rooflines: the rate that the design allows at each intensity, with a sloped roof for each level of memory and a flat
// one for each kind of work. The workload is a point for each level, in that level's colour.
import { extent, group, max, sort } from "d3-array";
import type { Chart, Result, RoofPoint, Roofline } from "../api/types";
import { PlotCard } from "../plot/card";
import { drawFrame } from "../plot/frame";
import { stackLabels } from "../plot/labels";
import { dotKey, drawLegend, type Key } from "../plot/legend";
import { continuousScale } from "../plot/measure";
import type { Pen, Point } from "../plot/pen";
import type { Draw, Mark } from "../plot/scene";
import { choose, useLocation } from "../shell/location";
import { capital, partName } from "../text/names";
import { percent, rounded } from "../text/numbers";
import { quantity } from "../text/units";
import { Segments, Select } from "../ui/choice";
import { CLOCK_SHARE_NOTED } from "./levers";

const LABEL_HEIGHT = 14;
const LAUNCHES_MAX = 500;

/** Slopes that stand closer leave no room for a name between them, and share a label. */
const SLOPE_GAP_MIN = 26;

const UNITS = [
  { value: "", text: "Plain" },
  { value: "leinhauser", text: "Leinhauser's" },
];

interface Shown {
  chart: Chart;
  point: RoofPoint;
  /** Of every level, which also gives each its colour. */
  bandwidths: Record<string, number>;
  everyCeiling: boolean;
}

const ceilingName = (name: string) =>
  capital(name.replaceAll("_", " ").replace(/mfma|valu|salu/, (unit) => unit.toUpperCase()));

/** "MFMA f16, bf16; VALU f64" */
function ceilingNames(names: string[]) {
  const byUnit = group(names.map(ceilingName), (name) => name.split(" ")[0]!);
  const short = (unit: string, name: string, i: number) => (i ? name.slice(unit.length + 1) : name);
  return [...byUnit].map(([unit, some]) => some.map((name, i) => short(unit, name, i)).join(", ")).join("; ");
}

/** Highest first. Those that the code uses are enough, if one of them lies above the workload. */
function shownCeilings({ chart: { ceilings }, point, everyCeiling }: Shown) {
  const used = ceilings.filter((each) => each.used);
  return sort(everyCeiling || !used.some(({ rate }) => rate >= point.rate) ? ceilings : used, ({ rate }) => -rate);
}

/** Logarithmic, since it spans at least a factor of 100. */
function logScale(values: number[], below: number, above: number) {
  const [low = 1, high = 1] = extent(values.filter((value) => value > 0));
  return continuousScale(Math.min(low / below, (high * above) / 100), high * above, { name: "", per: 1 });
}

/** Ceilings of one height share a label, and a label that would lie on the one above goes to its left. */
function labelCeilings(pen: Pen, right: number, ceilings: { name: string; rate: number; y: number }[]) {
  let [edge, lastY] = [right, -Infinity];
  for (const [rate, same] of group(ceilings, (each) => each.rate)) {
    const { y } = same[0]!;
    if (y - lastY >= LABEL_HEIGHT) edge = right;
    const text = `${ceilingNames(same.map(({ name }) => name))}: ${rounded(rate)}`;
    edge -= pen.text(text, [edge - 4, y - 9], { align: "right", colour: pen.ink.text, size: 11, backed: true }) + 12;
    lastY = y;
  }
}

interface Named {
  name: string;
  colour: string;
  at: Point;
}

/** From left to right, in groups of those that lie within `reach` pixels of the one before. */
function clusters<Item extends Named>(items: Item[], reach: number) {
  const all: Item[][] = [];
  for (const item of sort(items, ({ at }) => at[0])) {
    const last = all.at(-1);
    if (last && item.at[0] - last.at(-1)!.at[0] < reach) last.push(item);
    else all.push([item]);
  }
  return all;
}

const namesOf = (near: Named[]) => near.map(({ name }) => name).join(", ");

/** Slopes and dots are named, so that colour alone need not tell the levels apart. */
function drawSlopes(pen: Pen, slopes: (Named & { from: Point })[]) {
  for (const { from, at, colour } of slopes) pen.line([from, at], colour, 2);
  for (const near of clusters(slopes, SLOPE_GAP_MIN))
    pen.textAlong(namesOf(near), near[0]!.from, near[0]!.at, { colour: pen.ink.text, size: 11 });
}

/** Levels that move the same bytes share a place, and show as rings. */
function drawDots(pen: Pen, middle: number, dots: Named[]) {
  const style = { align: "center", colour: pen.ink.text, size: 11, backed: true } as const;
  const labels = clusters(dots, 4).map((same) => ({ text: namesOf(same), at: same[0]!.at }));
  for (const { text, at } of stackLabels(labels, middle, (each) => pen.width(each, style))) pen.text(text, at, style);
  for (const same of clusters(dots, 4))
    same.forEach(({ at, colour }, i) => pen.dot(at, 5 + 2.5 * (same.length - 1 - i), colour, pen.ink.paper, 1));
}

function tipOf({ chart, point }: Shown, level: string, peak: number) {
  const intensity = point.intensity[level]!;
  const slope = chart.slopes[level];
  const lines = {
    Rate: `${rounded(point.rate)} ${chart.rate_unit}`,
    Intensity: `${rounded(intensity)} ${chart.intensity_unit}`,
    "Of the highest flat roof": percent(point.rate / peak),
    ...(slope && { "Of its sloped roof": percent(point.rate / (slope * intensity)) }),
  };
  return { title: partName(level), lines: Object.entries(lines) };
}

const roofKey = (text: string, colour: string): Key => ({
  text,
  sample: (pen, [x, y]) =>
    pen.line(
      [
        [x - 6, y],
        [x + 6, y],
      ],
      colour,
      1.5,
    ),
});

const drawRoofline =
  (shown: Shown): Draw =>
  (pen, box) => {
    const { chart, point, bandwidths } = shown;
    const ceilings = shownCeilings(shown);
    const peak = ceilings[0]!.rate;
    const slopes = Object.entries(chart.slopes).filter(([, slope]) => slope > 0);
    const points = point.rate > 0 ? Object.entries(point.intensity) : [];
    const colourOf = (level: string) => pen.ink.series[Object.keys(bandwidths).indexOf(level)]!;

    const across = logScale([...slopes.map(([, slope]) => peak / slope), ...points.map(([, each]) => each)], 8, 8);
    const up = logScale([...ceilings.map(({ rate }) => rate), point.rate], 3, 1.3);
    const levels = Object.keys(bandwidths).filter((level) => [...slopes, ...points].some(([each]) => each === level));
    const keys = [
      ...levels.map((level) =>
        dotKey(`${partName(level)} ${quantity(Math.round(bandwidths[level]!), "GB/s")}`, colourOf(level)),
      ),
      ...(ceilings.some(({ used }) => used) ? [roofKey("Peak rate of instructions in use", pen.ink.text)] : []),
      ...(ceilings.some(({ used }) => !used) ? [roofKey("Of those not in use", pen.ink.faint)] : []),
    ];
    const frame = drawFrame(
      pen,
      drawLegend(pen, box, keys),
      { title: `Intensity (${chart.intensity_unit})`, scale: across },
      { title: `Rate (${chart.rate_unit})`, scale: up },
    );
    const at = (intensity: number, rate: number): Point => [frame.x(across.at(intensity)), frame.y(up.at(rate))];
    const [first, last, floor] = [across.valueAt(0), across.valueAt(1), up.valueAt(0)];
    const steepest = max(slopes, ([, slope]) => slope) ?? Infinity;

    for (const { rate, used } of ceilings)
      pen.line([at(Math.max(rate / steepest, first), rate), at(last, rate)], used ? pen.ink.text : pen.ink.faint, 1.5);
    const named = (level: string, place: Point) => ({ name: partName(level), colour: colourOf(level), at: place });
    drawSlopes(
      pen,
      slopes.map(([level, slope]) => {
        const start = Math.max(floor / slope, first);
        return { ...named(level, at(peak / slope, peak)), from: at(start, start * slope) };
      }),
    );
    labelCeilings(
      pen,
      frame.area.right,
      ceilings.map((each) => ({ ...each, y: frame.y(up.at(each.rate)) })),
    );

    drawDots(
      pen,
      frame.y(0.5),
      points.map(([level, intensity]) => named(level, at(intensity, point.rate))),
    );
    const marks = points.map(([level, intensity]): Mark => ({
      at: at(intensity, point.rate),
      tip: () => tipOf(shown, level, peak),
    }));
    return { marks };
  };

function noteOn({ chart, point }: Shown, nothing: string, slower: string) {
  if (!(point.rate > 0)) return nothing;
  return `It runs at ${rounded(point.rate)} ${chart.rate_unit}. A dot sets that against one level's bytes. Roofs are at the peak clock${slower}.`;
}

const describe = ({ chart, point }: Shown) =>
  Object.entries(point.intensity)
    .map(([level, intensity]) => `${partName(level)} ${rounded(intensity)} ${chart.intensity_unit}`)
    .join("; ");

export function Rooflines({ result, ...roofline }: Roofline & { result: Result }) {
  const { gb_per_s, flop, instruction, leinhauser } = roofline;
  const query = useLocation().searchParams;
  const [launch, everyCeiling] = [Number(query.get("launch")), query.has("ceilings")];
  const isLeinhauser = query.get("units") === "leinhauser";
  const [flops, instructions] = [flop, isLeinhauser ? leinhauser : instruction].map((chart): Shown => ({
    chart,
    point: chart.launches[launch - 1] ?? chart.workload,
    bandwidths: gb_per_s,
    everyCeiling,
  })) as [Shown, Shown];
  const launches = flop.launches
    .slice(0, LAUNCHES_MAX)
    .map(({ kernel }, i) => ({ value: `${i + 1}`, text: `${i + 1} ${kernel}` }));
  const clock = (result.launches[launch - 1] ?? result).metrics.clock_mhz! / Number(result.config["chip.clock_mhz"]);
  const slower = clock < CLOCK_SHARE_NOTED ? `, but the design ran at ${percent(clock)} of that clock` : "";
  const card = (shown: Shown, nothing: string) => ({
    summary: [
      shown.chart.title,
      launches[launch - 1] && `launch ${launches[launch - 1]!.text}`,
      everyCeiling && "every flat roof",
    ]
      .filter(Boolean)
      .join(", "),
    description: describe(shown),
    note: noteOn(shown, nothing, slower),
    draw: drawRoofline(shown),
  });
  return (
    <>
      {launches.length > 1 && (
        <div class="row">
          <Select
            label="Launch"
            value={launches[launch - 1]?.value ?? ""}
            options={[{ value: "", text: "The whole workload" }, ...launches]}
            onChange={(to) => choose({ launch: to || null })}
          />
        </div>
      )}
      <div class="plots rooflines">
        <PlotCard
          id="flop-roofline"
          title="FLOP roofline"
          {...card(flops, "It does no floating-point or matrix arithmetic, so it has no dot here.")}
        >
          <label class="check">
            <input
              type="checkbox"
              checked={everyCeiling}
              onChange={() => choose({ ceilings: everyCeiling ? null : "all" })}
            />
            Every flat roof
          </label>
        </PlotCard>
        <PlotCard
          id="instruction-roofline"
          title="Instruction roofline"
          {...card(instructions, "It runs no instructions that count here.")}
        >
          <Segments
            label="Units"
            value={isLeinhauser ? "leinhauser" : ""}
            options={UNITS}
            onChange={(to) => choose({ units: to || null })}
          />
        </PlotCard>
      </div>
    </>
  );
}
