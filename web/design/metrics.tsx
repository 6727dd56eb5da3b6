// A design's figures: the few that matter most, and then all of them.
import { max } from "d3-array";
import { Gain } from "../stock/gain";
import { betterWay, labelOf, metricUnit, partName } from "../text/names";
import { smallPercent } from "../text/numbers";
import { quantity } from "../text/units";
import { Named } from "./header";
import type { Shown } from "./load";
import { runUnlikeWork } from "./verdict";

const KEY_METRICS = ["time_us", "tflops", "power_w", "energy_j", "clock_mhz", "area_mm2", "cost_usd"];

const OF_ONE_GPU = ["tflops", "power_w", "energy_j", "area_mm2", "cost_usd"];

const metricNames = ({ designs }: Shown) => [...new Set(designs.flatMap(({ result }) => Object.keys(result.metrics)))];

/** Each design's value, in one unit, and the first's change from the second. On unlike work, neither is the better. */
function compared({ designs }: Shown, name: string) {
  const [first, second] = designs;
  const values = designs.map(({ result }) => result.metrics[name] ?? NaN);
  return {
    texts: values.map((value) => quantity(value, metricUnit(name), max(values))),
    change: second && (
      <Gain
        metric={name}
        value={values[0]!}
        from={values[1]!}
        better={runUnlikeWork(first!, second) ? undefined : betterWay(name)}
        errors={designs.map(({ result }) => result.metrics.time_error)}
      />
    ),
  };
}

function SamplingError({ designs }: Shown) {
  const errors = designs.map(({ result }) => result.metrics.time_error ?? 0);
  return errors.some(Boolean) ? (
    <small title={METRICS.time_error?.help}>
      {errors.map((error) => `±${smallPercent(error)}`).join(" and ")} from sampling
    </small>
  ) : null;
}

export function KeyMetrics(shown: Shown) {
  const all = metricNames(shown);
  const names = [...all.filter((name) => !METRICS[name]), ...KEY_METRICS.filter((name) => all.includes(name))];
  const isOneOfSeveral = shown.designs.some(({ result }) => result.metrics.interconnect_bytes);
  const [limit, otherLimit] = shown.designs.map(({ result }) => partName(result.bottleneck));
  return (
    <section class="tiles small whole" aria-label="Main figures">
      {names.map((name) => {
        const { texts, change } = compared(shown, name);
        return (
          <div class="card tile" title={METRICS[name]?.help}>
            <span class="label">
              {labelOf(name)}
              {isOneOfSeveral && OF_ONE_GPU.includes(name) && ", one GPU"}
            </span>
            <span class="figure">{texts[0]}</span>
            {texts[1] && (
              <small>
                {change} vs {texts[1]}
              </small>
            )}
            {name === "time_us" && <SamplingError {...shown} />}
          </div>
        );
      })}
      <div class="card tile">
        <span class="label">Bottleneck</span>
        <span class="figure">{limit}</span>
        {otherLimit && <small>{otherLimit === limit ? "in both" : `vs ${otherLimit}`}</small>}
      </div>
    </section>
  );
}

export function AllMetrics(shown: Shown) {
  const { designs, isPair } = shown;
  return (
    <details class="card whole">
      <summary>Every metric</summary>
      <table class="list plain">
        <thead>
          <tr>
            <th>Metric</th>
            {designs.map((design) => (
              <th class="number">{isPair ? <Named design={design} /> : "Value"}</th>
            ))}
            <th />
            <th>Meaning</th>
          </tr>
        </thead>
        <tbody>
          {metricNames(shown).map((name) => {
            const { texts, change } = compared(shown, name);
            return (
              <tr>
                <td>
                  <code>{name}</code>
                </td>
                {texts.map((text) => (
                  <td class="number">{text}</td>
                ))}
                <td>{change}</td>
                <td class="muted">{METRICS[name]?.help}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </details>
  );
}
