// One CU over time: a track for each unit and each wavefront slot. The stretch in sight is in the URL as cycles=FROM~TO.
import { max, range, ticks } from "d3-array";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import type { Timeline, TracedKernel, Track } from "../api/types";
import { PlotCard } from "../plot/card";
import { dotKey, drawLegend } from "../plot/legend";
import { type Box, holds, type Pen, type Point } from "../plot/pen";
import { between, type Draw, type Mark } from "../plot/scene";
import { useLocation, useRestlessChoice } from "../shell/location";
import { capital, lowered, partName } from "../text/names";
import { chosen, count } from "../text/numbers";
import { Empty } from "../ui/notice";
import { addressOf, stallColour, useKernel, viewLink } from "./kernels";
import { drawTrack, spanAfter, spanOf, spansIn, type Stretch } from "./tracks";

const PITCH_MIN = 16;
const PITCH_MAX = 34;

/** The tracks take this height, unless that puts them too close. */
const TRACKS_HEIGHT = 430;
const AXIS_HEIGHT = 40;
const LEGEND_ROOM = 48;
const CYCLES_MIN = 8;
const MARKS_MAX = 2000;
const WHEEL_PIXELS_PER_DOUBLING = 200;

interface Shown {
  kernel: TracedKernel;
  states: string[];
  /** The states that occur. */
  present: number[];
  total: number;
  stretch: Stretch;
  show: (stretch: Stretch) => void;
  url: URL;
}

/** As long as it is, as far as the timeline allows. */
function fitted([from, to]: Stretch, total: number): Stretch {
  if (!(to > from) || !Number.isFinite(to - from)) return [0, total];
  const length = Math.min(Math.max(to - from, CYCLES_MIN), total);
  const start = Math.max(Math.min(from, total - length), 0);
  return [start, start + length];
}

/** `about` is the share of the way across that stays in place. */
function zoomed([from, to]: Stretch, factor: number, about = 0.5): Stretch {
  const length = Math.max((to - from) * factor, CYCLES_MIN);
  const start = from + about * (to - from - length);
  return [start, start + length];
}

const moved = ([from, to]: Stretch, share: number): Stretch => [from + share * (to - from), to + share * (to - from)];

const stateName = (state: string) => (state === "issuing" ? "Issuing" : `Waiting for ${lowered(partName(state))}`);

/** From the top, in pitches: half of one sets the wavefronts apart from the units. */
const rowOf = ({ kind }: Track, index: number) => index + (kind === "unit" ? 0 : 0.5);

const pitchFor = ({ tracks }: TracedKernel, height: number) =>
  Math.max(Math.min(Math.floor(height / (tracks.length + 0.5)), PITCH_MAX), PITCH_MIN);

class Tracks {
  private pitch: number;

  constructor(
    private shown: Shown,
    private area: Box,
  ) {
    this.pitch = pitchFor(shown.kernel, area.bottom - area.top);
  }

  private get scale() {
    const [[from, to], { left, right }] = [this.shown.stretch, this.area];
    const pixelsPerCycle = (right - left) / (to - from || 1);
    return Object.assign((cycle: number) => left + (cycle - from) * pixelsPerCycle, {
      invert: (x: number) => from + (x - left) / pixelsPerCycle,
    });
  }

  private boxOf(track: number): Box {
    const top = Math.round(this.area.top + this.pitch * rowOf(this.shown.kernel.tracks[track]!, track));
    return { ...this.area, top, bottom: top + this.pitch - 3 };
  }

  /** Over the ticks, a bar says which part of the whole is in sight. */
  drawAxis(pen: Pen, edge: number) {
    const { left, top, right, bottom } = this.area;
    const { scale, shown } = this;
    const [from = 0, to = 0] = shown.stretch.map((cycle) => left + ((right - left) * cycle) / (shown.total || 1));
    const bar = { left, right, top: top - AXIS_HEIGHT + 6, bottom: top - AXIS_HEIGHT + 11 };
    pen.fill(bar, pen.ink.grid, 2);
    pen.fill({ ...bar, left: Math.min(from, right - 3), right: Math.max(to, from + 3) }, pen.ink.accent, 2);
    pen.text("Cycles", [edge, top - 12], { bold: true, size: 12, colour: pen.ink.text });
    for (const tick of ticks(...shown.stretch, (right - left) / 120)) {
      const [x, text] = [Math.round(scale(tick)), chosen(tick)];
      pen.fill({ left: x, right: x + 1, top: top - 4, bottom }, pen.ink.grid);
      pen.text(text, [Math.min(x, right - pen.width(text) / 2), top - 12], { align: "center" });
    }
  }

  draw(pen: Pen, edge: number, colours: string[]) {
    const { kernel, stretch } = this.shown;
    kernel.tracks.forEach((track, i) => {
      const box = this.boxOf(i);
      pen.text(capital(track.name), [edge, (box.top + box.bottom) / 2], { size: 11, colour: pen.ink.text });
      pen.faded(0.35, () => pen.fill(box, pen.ink.grid));
      drawTrack(pen, box, track, stretch, colours, kernel.instructions);
    });
  }

  private mark(track: number, index: number, x?: number): Mark {
    const { kernel, states, url } = this.shown;
    const { name, kind } = kernel.tracks[track]!;
    const { start, cycles, end, instruction, state } = spanOf(kernel.tracks[track]!, index);
    const [box, issued, scale] = [
      this.boxOf(track),
      kernel.instructions[instruction]!,
      (cycle: number) => Math.max(this.area.left, Math.min(this.area.right, this.scale(cycle))),
    ];
    const lines = () => ({
      [capital(name)]: kind === "unit" ? "Busy" : stateName(states[state]!),
      Address: addressOf(issued),
      "From cycle": chosen(start),
      Cycles: chosen(cycles),
    });
    return {
      at: [x ?? (scale(start) + scale(end)) / 2, (box.top + box.bottom) / 2],
      tip: () => ({ title: issued.text, lines: Object.entries(lines()) }),
      href: viewLink(url, { view: "listing", kernel: kernel.kernel, at: addressOf(issued) }),
    };
  }

  /** The arrow keys visit an equal number of each track's first spans in sight. */
  marks(): Mark[] {
    const { kernel, stretch } = this.shown;
    return kernel.tracks.flatMap((track, i) => {
      const [first, end] = spansIn(track, stretch);
      return range(first, Math.min(end, first + MARKS_MAX / kernel.tracks.length)).map((index) => this.mark(i, index));
    });
  }

  markAt = ([x, y]: Point) => {
    const i = this.shown.kernel.tracks.findIndex((_, each) => holds(this.boxOf(each), [x, y]));
    const track = this.shown.kernel.tracks[i];
    if (!track) return undefined;
    const index = spanAfter(track, this.scale.invert(x));
    return spanOf(track, index).start <= this.scale.invert(x + 1) ? this.mark(i, index, x) : undefined;
  };

  brush = (from: Point, to: Point) => {
    const box = { ...between(this.area, from, to), top: this.area.top, bottom: this.area.bottom };
    const apply = () =>
      box.right > box.left && this.shown.show([this.scale.invert(box.left), this.scale.invert(box.right)]);
    return { box, apply };
  };

  /** A pinch on a touchpad comes as a wheel with Ctrl. A plain wheel is left to scroll the page. */
  wheel = (event: WheelEvent) => {
    const { stretch, show } = this.shown;
    const { left, right } = this.area;
    const sideways = event.shiftKey
      ? event.deltaX || event.deltaY
      : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
    if (event.ctrlKey || event.metaKey)
      show(zoomed(stretch, 2 ** (event.deltaY / WHEEL_PIXELS_PER_DOUBLING), (event.offsetX - left) / (right - left)));
    else if (sideways) show(moved(stretch, sideways / (right - left)));
    else return;
    event.preventDefault();
  };
}

const drawTimeline =
  (shown: Shown): Draw =>
  (pen, whole) => {
    const { kernel, states, present } = shown;
    const colours = states.map((state) => pen.ink.named(stallColour(state)));
    const waits = present.filter((state) => states[state] !== "issuing");
    const box = drawLegend(pen, whole, [
      dotKey("Busy or issuing", pen.ink.named(stallColour("issuing"))),
      { text: "Waiting for", heading: true },
      ...waits.map((state) => dotKey(partName(states[state]!), colours[state])),
    ]);
    const names = Math.ceil(max(kernel.tracks, (track) => pen.width(capital(track.name))) ?? 0) + 8;
    const tracks = new Tracks(shown, { ...box, left: box.left + names, top: box.top + AXIS_HEIGHT });
    tracks.drawAxis(pen, whole.left);
    tracks.draw(pen, whole.left, colours);
    let marks: Mark[] | undefined;
    const { markAt, brush, wheel } = tracks;
    return {
      get marks() {
        return (marks ??= tracks.marks());
      },
      markAt,
      brush,
      wheel,
    };
  };

function survey({ tracks }: TracedKernel) {
  const present = new Set<number>();
  for (const { spans } of tracks) for (let at = 3; at < spans.length; at += 4) present.add(spans[at]!);
  const total = Math.ceil(max(tracks, (track) => spanOf(track, track.spans.length / 4 - 1).end) || 1);
  return { total, present: [...present].sort((a, b) => a - b) };
}

const noteOn = ({ sampled, truncated }: TracedKernel) =>
  [
    "A track is one of the CU's units, or a slot for a wavefront.",
    sampled && "Fast mode skipped stretches, which take no time here.",
    truncated && "The CU went on after the recording was full.",
  ]
    .filter(Boolean)
    .join(" ");

function KernelTimeline({ kernel, states, menu }: { kernel: TracedKernel; states: string[]; menu: ComponentChildren }) {
  const url = useLocation();
  const [cycles, setCycles] = useRestlessChoice("cycles");
  const { total, present } = useMemo(() => survey(kernel), [kernel]);
  const [from = NaN, to = NaN] = cycles?.split("~").map(Number) ?? [];
  const stretch = fitted([from, to], total);
  const show = (wanted: Stretch) =>
    setCycles(
      fitted(wanted, total)
        .map((end) => Number(end.toFixed(2)))
        .join("~"),
    );
  const draw = useMemo(() => drawTimeline({ kernel, states, present, total, stretch, show, url }), [kernel, cycles]);
  const control = (label: string, text: string, wanted: Stretch) => (
    <button aria-label={label} title={label} onClick={() => show(wanted)}>
      {text}
    </button>
  );
  const [first, last] = stretch.map((end) => count(Math.round(end)));
  return (
    <PlotCard
      id="timeline"
      title="One CU over time"
      summary={`${kernel.kernel} on one CU, cycles ${first} to ${last} of ${count(total)}`}
      note={noteOn(kernel)}
      hint="Drag to zoom in, or use the wheel with Ctrl, and with Shift to move. Click a span to see its instruction."
      minHeight={AXIS_HEIGHT + (kernel.tracks.length + 0.5) * pitchFor(kernel, TRACKS_HEIGHT) + LEGEND_ROOM}
      draw={draw}
    >
      in {menu} at {count(Math.round(kernel.clock_mhz))} MHz
      <div class="segments" role="group" aria-label="Zoom">
        {control("Earlier", "←", moved(stretch, -0.5))}
        {control("Zoom out", "−", zoomed(stretch, 3))}
        {control("Zoom in", "+", zoomed(stretch, 1 / 3))}
        {control("Later", "→", moved(stretch, 0.5))}
        {control("Show all", "All", [0, total])}
      </div>
    </PlotCard>
  );
}

export function Timeline({ kernels, states }: Timeline) {
  const [kernel, menu] = useKernel(kernels, (each) => each.kernel);
  if (!kernel?.tracks.length) return <Empty title="No wavefront ran on the recorded CU" />;
  return <KernelTimeline key={kernel.kernel} {...{ kernel, states, menu }} />;
}
