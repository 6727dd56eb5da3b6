// A rerun over the guesses. Each of its rows is to be compared with the baseline of its own draw, so the page shows the
// server's report in place of the plots.
import { format } from "d3-format";
import { get } from "../api/client";
import type { RobustDesign, Robustness, Sweep } from "../api/types";
import { useLoad } from "../api/use-load";
import { MISSING, percent, plural, typed } from "../text/numbers";
import { Pending } from "../ui/notice";
import { columnLabel } from "./field";
import { Warnings } from "./remarks";
import { loadWarnings } from "./table";

const signed = format("+.1%");
const gainText = (gain: number | null) => (gain === null ? MISSING : signed(gain));

function summary({ ahead, draws, share, share_low: low, share_high: high, infeasible, decided_by }: RobustDesign) {
  if (share === null || low === null || high === null) return "No draw counts so far.";
  const verb = ahead > 0 && ahead < draws ? "Decided" : "Moved most";
  return [
    `Ahead in ${ahead} of ${plural(draws, "draw")}: ${percent(share)} (95% interval: ${percent(low)} to ${percent(high)}).`,
    infeasible ? `Infeasible in ${infeasible}.` : "",
    decided_by ? `${verb} by ${decided_by.key}, worse when ${decided_by.worse_when}.` : "",
  ].join(" ");
}

function DesignCard({ sweep, design }: { sweep: Sweep; design: RobustDesign }) {
  const unitOf = (key: string) => sweep.columns.find(({ name }) => name === key)?.unit;
  const objectiveLabel = (name: string) =>
    columnLabel(
      sweep.columns.find((column) => column.direction && [name, `objective.${name}`].includes(column.name))!,
      sweep.definition,
    );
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
              <th>Lead</th>
              {["Gain", "Least", "Most", "Draws ahead"].map((heading) => (
                <th class="number">{heading}</th>
              ))}
              <th>Moved by</th>
            </tr>
          </thead>
          <tbody>
            {design.objectives.map(({ name, lead, gain, gain_min: least, gain_max: most, ahead, guesses }) => (
              <tr>
                <td>{objectiveLabel(name)}</td>
                <td>{lead ? "Yes" : "No"}</td>
                {[gain, least, most].map((each) => (
                  <td class="number">{gainText(each)}</td>
                ))}
                <td class="number">{ahead}</td>
                <td>{guesses.map(({ key, explains }) => `${key} ${percent(explains)}`).join(", ") || MISSING}</td>
              </tr>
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
        {plural(report.draws, "draw")} of {plural(report.guesses, "guessed or fitted value")}.
      </p>
      {warnings && <Warnings sweep={sweep} remarks={warnings} />}
      {report.designs.map((design) => (
        <DesignCard sweep={sweep} design={design} />
      ))}
    </>
  );
}
