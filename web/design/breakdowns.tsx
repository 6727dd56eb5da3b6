// Where a design's cycles, power, area, price and device memory go.
import { max, sort, sum } from "d3-array";
import { partName } from "../text/names";
import { quantity, spellUnit } from "../text/units";
import { type BarRow, Bars } from "./bars";
import type { Shown } from "./load";

/** Smaller shares of the whole are left out. */
const SHARE_MIN = 0.0005;

function rowsOf(wholes: Record<string, number>[], text: (value: number) => string): BarRow[] {
  const total = max(wholes, (parts) => sum(Object.values(parts))) ?? 0;
  const rows = [...new Set(wholes.flatMap(Object.keys))].map((part) => {
    const values = wholes.map((parts) => parts[part] ?? 0);
    return { name: partName(part), values, texts: values.map(text) };
  });
  return sort(
    rows.filter(({ values }) => max(values)! > SHARE_MIN * total),
    ({ values }) => -values[0]!,
  );
}

const fixed = (unit: string) => (value: number) => `${value.toFixed(1)} ${spellUnit(unit)}`;

export function Stalls({ designs }: Shown) {
  const rows = rowsOf(
    designs.map(({ result }) => result.stalls),
    (share) => quantity(share, "share"),
  );
  return (
    <Bars
      title="Where the cycles went"
      note="Share of wavefront time spent issuing, or waiting for each thing."
      designs={designs}
      rows={rows}
    />
  );
}

export function PowerParts({ designs }: Shown) {
  const rows = rowsOf(
    designs.map(({ result }) => result.breakdown.power_w),
    fixed("W"),
  );
  return <Bars title="Power" note="The mean over the run, by part." designs={designs} rows={rows} />;
}

export function AreaParts({ designs }: Shown) {
  const rows = rowsOf(
    designs.map(({ result }) => result.breakdown.area_mm2),
    fixed("mm2"),
  );
  return <Bars title="Area" note="A first-order estimate, by part." designs={designs} rows={rows} />;
}

/** Results of earlier releases have no price. */
export function CostParts({ designs }: Shown) {
  const costs = designs.map(({ result }) => result.breakdown.cost_usd).filter((cost) => cost !== undefined);
  if (costs.length < designs.length) return null;
  const totals = designs.map(({ result }) => quantity(Math.round(result.metrics.cost_usd!), "USD"));
  const note = `An estimate for making one package, by part. In all: ${totals.join(" against ")}.`;
  return (
    <Bars title="Cost" note={note} designs={designs} rows={rowsOf(costs, (usd) => quantity(Math.round(usd), "USD"))} />
  );
}

/** Only some workloads say what their memory is for. */
export function MemoryUse({ designs }: Shown) {
  const uses = designs.map(({ result }) => result.breakdown.hbm_used_bytes ?? {});
  const largest = max(uses.flatMap((use) => Object.values(use)));
  const rows = rowsOf(uses, (bytes) => quantity(bytes, "bytes", largest));
  const sizes = new Set(designs.map(({ result }) => quantity(Number(result.config["hbm.size"]), "bytes")));
  const note = `On one GPU, of its ${[...sizes].join(" against ")}.`;
  return <Bars title="Device memory" note={note} designs={designs} rows={rows} />;
}
