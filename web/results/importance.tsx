// Which axes matter: each one's share of the variation in each objective, as the server works it out.
import { sort, sum } from "d3-array";
import { get } from "../api/client";
import type { Analysis } from "../api/types";
import { useLoad } from "../api/use-load";
import { dotKey, drawLegend } from "../plot/legend";
import type { Box, Pen } from "../plot/pen";
import type { Draw } from "../plot/scene";
import { labelOf } from "../text/names";
import { percent } from "../text/numbers";
import { SweepPlot } from "./about";
import type { View } from "./view";
import { asExpression } from "./where";

const NAME_HEIGHT = 26;
const BAR_PITCH = { min: 11, max: 15 };
const GAP_MAX = 10;
const HEIGHT_MAX = 460;
const LEGEND_ROOM = 48;
const FIGURE_WIDTH = 38;
const UNEXPLAINED_MIN = 0.005;

/** An axis, with its share in each objective. */
interface Group {
  name: string;
  shares: number[];
}

const leastHeight = ({ length }: unknown[]) => NAME_HEIGHT + BAR_PITCH.min * length;
const shareText = (share: number) => (share > 0.0005 && share < 0.005 ? "<1%" : percent(share));

function groupsOf(objectives: Analysis["objectives"]): Group[] {
  const axes = (objectives[0]?.importance ?? []).map(({ axes }) => ({
    name: axes.map(labelOf).join(" with "),
    shares: objectives.map(({ importance }) => importance.find((each) => each.axes[0] === axes[0])?.share ?? 0),
  }));
  const unexplained = { name: "Unexplained", shares: objectives.map((each) => each.unexplained ?? 0) };
  const together = {
    name: "Axes in combination",
    shares: objectives.map((each, i) => Math.max((each.interactions ?? 0) - unexplained.shares[i]!, 0)),
  };
  const rest = unexplained.shares.some((share) => share >= UNEXPLAINED_MIN) ? [together, unexplained] : [together];
  return axes.length ? [...sort(axes, ({ shares }) => -sum(shares)), ...rest] : [];
}

function drawGroup(pen: Pen, { left, right, top }: Box, pitch: number, { name, shares }: Group) {
  pen.text(name, [left, top + NAME_HEIGHT - 9], { size: 12.5, colour: pen.ink.text, room: right - left });
  shares.forEach((share, i) => {
    const y = top + NAME_HEIGHT + (i + 0.5) * pitch;
    const end = left + Math.max(share * (right - left - FIGURE_WIDTH), 1.5);
    pen.fill({ left, right: end, top: y - pitch / 2 + 2, bottom: y + pitch / 2 - 2 }, pen.ink.series[i]!, 2);
    pen.text(shareText(share), [end + 6, y + 0.5], { size: pitch > 12 ? 11.5 : 10 });
  });
}

/** The axes that matter least are left out if there is no room for them. */
const drawGroups =
  (groups: Group[], objectives: string[]): Draw =>
  (pen, whole) => {
    const box = drawLegend(
      pen,
      whole,
      objectives.map((name, i) => dotKey(name, pen.ink.series[i])),
    );
    const height = box.bottom - box.top;
    const shown = groups.slice(0, Math.floor(height / leastHeight(objectives)));
    const pitch = Math.min((height / shown.length - NAME_HEIGHT) / objectives.length, BAR_PITCH.max);
    const step = Math.min(height / shown.length, NAME_HEIGHT + pitch * objectives.length + GAP_MAX);
    shown.forEach((group, i) => drawGroup(pen, { ...box, top: box.top + i * step }, pitch, group));
    if (!groups.length)
      ["Too few designs,", "or no objective varies."].forEach((line, i) =>
        pen.text(line, [(box.left + box.right) / 2, height / 2 + 16 * i], { align: "center" }),
      );
    return { marks: [] };
  };

export function ImportanceCard({ analysis, ...view }: View & { analysis: Analysis }) {
  const where = asExpression(view);
  const path = `/sweeps/${view.study.sweep.id}/analysis?where=${encodeURIComponent(where ?? "")}`;
  const narrowed = useLoad(async (signal) => (where ? get<Analysis>(path, signal) : undefined), path, analysis).value;
  const objectives = ((where && narrowed) || analysis).objectives.filter(({ importance }) => importance.length);
  const fields = objectives.map(({ column }) => view.study.field(column));
  const groups = groupsOf(objectives);
  const isEstimate = objectives.some(({ importance_exact }) => !importance_exact);
  return (
    <SweepPlot
      view={view}
      fields={fields}
      id="importance"
      title="What matters"
      minHeight={Math.min(groups.length * leastHeight(objectives) + LEGEND_ROOM, HEIGHT_MAX)}
      summary="Each axis's share of the variation in each objective"
      description={groups.map(({ name, shares }) => `${name} ${shares.map(shareText).join(", ")}`).join("; ")}
      note={`${isEstimate ? "Estimated share" : "Share"} of the variation over ${where && narrowed ? "the selected designs" : "the whole sweep"}.`}
      draw={drawGroups(
        groups,
        fields.map(({ label }) => label),
      )}
    />
  );
}
