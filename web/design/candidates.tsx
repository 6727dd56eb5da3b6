// The choices that were tried for a parameter that was "best".
import { sort } from "d3-array";
import type { Candidate } from "../api/types";
import { errorCovering } from "../stock/margin";
import { metricUnit } from "../text/names";
import { smallPercent } from "../text/numbers";
import { inUnit, unitFor } from "../text/units";
import { Named } from "./header";
import type { Done, Shown } from "./load";

const DROPPED = { bound: "Not run: it would take at least this long", sample: "Stopped early: its time is rough" };

function lossOf({ time_us = NaN, time_error, error, dropped }: Candidate, best: Candidate) {
  if (dropped || error) return dropped ? DROPPED[dropped] : error;
  const loss = time_us / best.time_us! - 1;
  const margin = errorCovering(time_us, best.time_us!, [time_error, best.time_error]);
  if (loss === 0) return "As quick";
  return `${smallPercent(loss)} more time${margin ? `, within the sampling error of ${smallPercent(margin)}` : ""}`;
}

/** The winner comes first, then the others by their time. */
function rowsOf(design: Done) {
  const { candidates = [], params } = design.result;
  const best = candidates.find((each) => Object.entries(each.params).every(([key, value]) => params[key] === value))!;
  return sort(candidates, (each) => (each === best ? 0 : (each.time_us ?? Infinity))).map((each) => ({
    design,
    label: Object.entries(each.params)
      .map(([key, value]) => `${key}=${value}`)
      .join(" "),
    time: each.time_us,
    outcome: each === best ? <strong>Best</strong> : lossOf(each, best),
  }));
}

export function Candidates({ designs, isPair }: Shown) {
  const rows = designs.flatMap(rowsOf);
  if (!rows.length) return null;
  const unit = unitFor(metricUnit("time_us"), Math.max(...rows.map(({ time }) => time ?? 0)));
  return (
    <section class="card stack whole" aria-label="Candidates">
      <header>
        <h2>Candidates</h2>
        <small>The figures on this page are those of the best.</small>
      </header>
      <div class="scrolls" tabIndex={0}>
        <table class="list plain">
          <thead>
            <tr>
              {isPair && <th>Design</th>}
              <th>Choice</th>
              <th class="number">
                Time <small>{unit.name}</small>
              </th>
              <th>Outcome</th>
            </tr>
          </thead>
          <tbody>
            {rows.map(({ design, label, time, outcome }) => (
              <tr>
                {isPair && (
                  <td>
                    <Named design={design} />
                  </td>
                )}
                <td>
                  <code>{label}</code>
                </td>
                <td class="number">{inUnit(time ?? NaN, unit)}</td>
                <td>{outcome}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
