// A rerun over the guesses. Each of its rows is to be compared with the baseline of its own draw, so the page shows the
// server's report in place of the plots.
import { get } from "../api/client";
import type { RobustDesign, Robustness, RobustObjective, Sweep } from "../api/types";
import { useLoad } from "../api/use-load";
import { MISSING, percent, plural, typed } from "../text/numbers";
import { Change } from "../ui/change";
import { Pending } from "../ui/notice";
import { columnLabel } from "./field";
import { Warnings } from "./remarks";
import { loadWarnings } from "./table";

function summary({ ahead, draws, share, share_low: low, share_high: high, infeasible, decided_by }: RobustDesign) {
  if (share === null || low === null || high === null)
    return "No draw has results for both this design and the baseline yet.";
  const verb = ahead > 0 && ahead < draws ? "Decided" : "Moved most";
  return [
    `Ahead in ${ahead} of ${plural(draws, "draw")}: ${percent(share)} (95% interval: ${percent(low)} to ${percent(high)}).`,
    infeasible ? `Infeasible in ${infeasible}.` : "",
    decided_by ? `${verb} by ${decided_by.key}, worse when ${decided_by.worse_when}.` : "",
  ].join(" ");
}

/** The server's gains are above 0 where a design is better. The page shows changes, as its tiles do. */
function ObjectiveRow({ sweep, objective, draws }: { sweep: Sweep; objective: RobustObjective; draws: number }) {
  const { name, lead, gain, gain_min: worst, gain_max: best, ahead, guesses } = objective;
  const column = sweep.columns.find((each) => each.direction && [name, `objective.${name}`].includes(each.name))!;
  const sign = column.direction === "min" ? -1 : 1;
  const cell = (each: number | null, isClear = true) => (
    <td class="number">
      {each === null ? (
        MISSING
      ) : (
        <Change value={1 + sign * each} from={1} better={isClear ? column.direction : undefined} />
      )}
    </td>
  );
  return (
    <tr>
      <td>
        {columnLabel(column, sweep.definition)} {lead && <span class="tag">advantage</span>}
      </td>
      {cell(gain, lead || Number(gain) < 0)}
      {cell(worst)}
      {cell(best)}
      <td class="number">{draws ? `${ahead} of ${plural(draws, "draw")}` : MISSING}</td>
      <td>{guesses.map(({ key, explains }) => `${key} ${percent(explains)}`).join(", ") || MISSING}</td>
    </tr>
  );
}

function DesignCard({ sweep, design }: { sweep: Sweep; design: RobustDesign }) {
  const unitOf = (key: string) => sweep.columns.find(({ name }) => name === key)?.unit;
  const axes = Object.entries(design.axes).map(([key, value]) => `${key}=${typed(value, unitOf(key))}`);
  return (
    <section class="card stack" aria-label={`Design ${design.design}`}>
      <header>
        <h2>Design {design.design}</h2>
        <code>{axes.join(" ")}</code>
      </header>
      <p>{summary(design)}</p>
      <div class="scrolls" tabIndex={0}>
        <table class="list plain">
          <thead>
            <tr>
              <th>Objective</th>
              {["Change from the baseline", "In the worst draw", "In the best", "Better in"].map((heading) => (
                <th class="number">{heading}</th>
              ))}
              <th>Moved by</th>
            </tr>
          </thead>
          <tbody>
            {design.objectives.map((objective) => (
              <ObjectiveRow sweep={sweep} objective={objective} draws={design.draws} />
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

export function RobustnessReport({ sweep }: { sweep: Sweep }) {
  const path = `/sweeps/${sweep.id}/robustness`;
  const version = [sweep.counts.done, sweep.counts.failed, sweep.retries].join();
  const { value: report, error } = useLoad((signal) => get<Robustness>(path, signal), path, version);
  const warnings = useLoad((signal) => loadWarnings(sweep.id, signal), path, version).value;
  if (!report) return <Pending error={error} />;
  return (
    <>
      <p class="muted">
        Designs of <a href={`/sweeps/${report.sweep}`}>sweep {report.sweep}</a> against its baseline, in{" "}
        {plural(report.draws, "draw")} of {plural(report.guesses, "guessed or fitted value")}. A design is ahead in a
        draw if it keeps every advantage that it has with the presets' own values.
      </p>
      {warnings && <Warnings sweep={sweep} remarks={warnings} />}
      {report.designs.map((design) => (
        <DesignCard sweep={sweep} design={design} />
      ))}
    </>
  );
}
