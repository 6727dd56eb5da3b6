// Each launch and collective of a design's workload. One of parts has their table instead.
import { max } from "d3-array";
import type { Result } from "../api/types";
import { labelOf, metricUnit, partName } from "../text/names";
import { bytes, count, plural } from "../text/numbers";
import { inUnit, unitFor } from "../text/units";
import type { Shown } from "./load";

const METRIC_NAMES = [
  "time_us",
  "tflops",
  "mfma_utilization",
  "clock_mhz",
  "l2_hit_rate",
  "hbm_gb_per_s",
  "waves_per_simd",
];
const LAUNCHES_MAX = 500;

const stepsOf = ({ launches, collectives = [] }: Result) => [
  ...launches,
  ...collectives.map((each) => ({
    ...each,
    kernel: `${each.collective}, ${bytes(each.bytes)}, ${plural(each.gpus, "GPU")}`,
  })),
];

export function Launches({ designs }: Shown) {
  const all = designs
    .filter(({ result }) => !result.phases)
    .flatMap((design) => stepsOf(design.result).map((step, number) => ({ ...step, design, number })));
  if (all.length === 0) return null;
  const launches = all.filter(({ number }) => number < LAUNCHES_MAX).sort((a, b) => a.number - b.number);
  const largest = (name: string) => max(launches, ({ metrics }) => metrics[name]) ?? 0;
  const columns = METRIC_NAMES.map((name) => ({ name, unit: unitFor(metricUnit(name), largest(name)) }));
  const longest = largest("time_us") || 1;
  return (
    <section class="card stack whole" aria-label="Launches">
      <header>
        <h2>Launches</h2>
        {launches.length < all.length && <small>The first {count(LAUNCHES_MAX)}.</small>}
      </header>
      <div class="scrolls" tabIndex={0}>
        <table class="list plain launches">
          <thead>
            <tr>
              <th>Kernel</th>
              <th class="launch-bar" />
              {columns.map(({ name, unit }) => (
                <th class="number">
                  {labelOf(name)} <small>{unit.name}</small>
                </th>
              ))}
              <th>Bottleneck</th>
            </tr>
          </thead>
          <tbody>
            {launches.map(({ kernel, metrics, bottleneck, design, number }) => (
              <tr>
                <td class="kernel">
                  <span class="muted">{number + 1}</span> <code>{kernel}</code>
                </td>
                <td>
                  <span class="track" title={design.name}>
                    <span class={design.series} style={{ width: `${(100 * (metrics.time_us ?? 0)) / longest}%` }} />
                  </span>
                </td>
                {columns.map(({ name, unit }) => (
                  <td class="number">{inUnit(metrics[name] ?? NaN, unit)}</td>
                ))}
                <td>{partName(bottleneck)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
