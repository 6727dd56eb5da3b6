// The traffic that reaches each level of memory, and how much of it stops there.
import { max } from "d3-array";
import { format } from "d3-format";
import type { Result } from "../api/types";
import { MISSING } from "../text/numbers";
import { quantity } from "../text/units";
import type { Done, Shown } from "./load";

/** The caches count requests, which differ in size, and the levels below them count bytes. */
const LEVELS = [
  { name: "L1", traffic: "l1_requests", hits: "l1_hit_rate", size: "l1.size" },
  { name: "L2", traffic: "l2_requests", hits: "l2_hit_rate", size: "l2.size" },
  { name: "MALL", traffic: "fabric_bytes", hits: "mall_hit_rate", size: "mall.size" },
  { name: "HBM", traffic: "hbm_bytes" },
];

type Level = (typeof LEVELS)[number];

function trafficText({ metrics }: Result, { traffic }: Level, largest: number | undefined) {
  const amount = metrics[traffic];
  if (amount === undefined) return MISSING;
  if (traffic.endsWith("_requests")) return `${amount < 1000 ? Math.round(amount) : format(".3s")(amount)} requests`;
  return `${quantity(amount, "bytes", largest)} at ${quantity(amount / metrics.time_us! / 1000, "GB/s")}`;
}

function LevelRow({ level, designs }: { level: Level; designs: Done[] }) {
  const largest = max(designs, ({ result }) => result.metrics[level.traffic]);
  return (
    <li>
      <strong>{level.name}</strong>
      {designs.map(({ result, series }) => {
        const isAbsent = level.size && result.config[level.size] === 0;
        const hits = level.hits && !isAbsent ? result.metrics[level.hits] : undefined;
        return (
          <div>
            <span>{trafficText(result, level, largest)}</span>
            <small>{isAbsent ? "none fitted" : hits !== undefined && `${quantity(hits, "share")} hit`}</small>
            {hits !== undefined && (
              <span class="track">
                <span class={series} style={{ width: `${100 * hits}%` }} />
              </span>
            )}
          </div>
        );
      })}
    </li>
  );
}

export function MemoryTraffic({ designs }: Shown) {
  return (
    <section class="card stack" aria-label="Memory traffic">
      <header>
        <h2>Memory traffic</h2>
        <small>What reaches each level, and the share that it serves.</small>
      </header>
      <ol class="levels">
        {LEVELS.map((level) => (
          <LevelRow level={level} designs={designs} />
        ))}
      </ol>
    </section>
  );
}
