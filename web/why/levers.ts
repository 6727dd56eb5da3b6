// What a sensitivity's changes mean: which are gains, and how their ranking stands to the bottleneck that the listing names.
import { greatest } from "d3-array";
import type { Lever, Result, Sensitivity } from "../api/types";
import { capital, lowered, partName } from "../text/names";
import { percent } from "../text/numbers";
import { speedUp } from "../text/speed-up";

/** The one rule, which the simulator applies. */
export const GAIN_RULE =
  "A change is a gain if its speed-up is at least 1%, and more than either run's sampling error.";

export const isGain = ({ effect }: Lever) => effect === "helps" || effect === "no_more";

/** A clock above this share of another counts as the same. */
export const CLOCK_SHARE_NOTED = 0.99;

/** The keys that make each bottleneck's own part better. No key changes the scalar unit or the rate of issue. */
const RELIEFS = new Map(
  Object.entries({
    mfma: /^mfma\./,
    valu: /^cu\.valu_rate/,
    lds: /^lds\.(banks|latency)/,
    vmem: /^l1\.bytes_per_cycle/,
    l1: /^l1\.misses/,
    l2: /^l2\.(channel_bytes|atomic|fence|snoop)/,
    mall: /^(mall|fabric)\.gb_per_s/,
    hbm: /^hbm\.gb_per_s/,
    latency: /^((scalar|l1|l2|mall|hbm)\.latency|tlb\.|l2\.atomic)/,
    occupancy: /^(cu\.(waves_per_simd|vgprs)|lds\.size)/,
    launch: /^dispatch\.launch_us/,
    dispatch: /^dispatch\.group_cycles/,
    power: /^power\.cap_w/,
    link: /^host\.gb_per_s/,
    interconnect: /^link\./,
    host: /^host\./,
  }),
);

const best = (levers: Lever[]) => greatest(levers, ({ speedup }) => speedup);
const named = ({ change, speedup }: Lever) => `${change} (${speedUp(speedup)})`;

/** Why relieving the bottleneck alone gains no more. */
function whatRemains(own: Lever, withOthers: Lever | undefined, result: Result) {
  const clock = own.clock_mhz / result.metrics.clock_mhz!;
  if (own.bottleneck !== result.bottleneck) return `the bottleneck then moves to ${lowered(partName(own.bottleneck))}`;
  if (withOthers?.effect === "helps") return `other parts limit it too, as ${named(withOthers)} shows`;
  if (clock < CLOCK_SHARE_NOTED) return `the power cap then takes ${percent(1 - clock)} off the clock`;
  return "it accounts for only a part of the time";
}

function whyAhead(top: Lever, { bottleneck }: Result) {
  if (top.key === "dispatch.launch_us") return "it shortens the time between kernels, which no instruction shows";
  if (/^(l1|l2|mall|scalar|icache)\.size/.test(top.key)) return "a larger cache spares the levels behind it";
  if (bottleneck === "power") return "at the clock that the cap allows, other parts set the pace";
  return "the bottleneck is not all that the run waits for";
}

const reliever =
  ({ bottleneck }: Result) =>
  ({ set }: Lever) =>
    Object.keys(set).some((key) => RELIEFS.get(bottleneck)?.test(key));

/** The single change that gains most. More of everything counts only where that is the bottleneck. */
export const topChange = (result: Result, { resources, whole_chip }: Sensitivity) =>
  best([...resources, ...whole_chip.filter(reliever(result))].filter(isGain));

/** Whether the best single change is the one that the bottleneck suggests, and if it is not, why. */
export function agreement(result: Result, sensitivity: Sensitivity): string {
  const { resources, together, whole_chip } = sensitivity;
  const relieves = reliever(result);
  const own = best([...resources, ...whole_chip].filter(relieves));
  const top = topChange(result, sensitivity);
  if (top && relieves(top)) return `The ranking agrees: of the single changes, ${named(top)} gains most.`;
  const alone = own
    ? `${capital(named(own))} relieves it, but ${whatRemains(own, best(together.filter(relieves)), result)}.`
    : "No change that was tried relieves it.";
  return top ? `${alone} Of the single changes, ${named(top)} gains most: ${whyAhead(top, result)}.` : alone;
}
