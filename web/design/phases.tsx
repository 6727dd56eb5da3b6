// Where a workload of parts spends its time: by phase, and within each by kind of part.
import { max, sum } from "d3-array";
import type { TimeShare } from "../api/types";
import { capital, partName } from "../text/names";
import { MISSING, percent } from "../text/numbers";
import { quantity } from "../text/units";
import { type BarRow, Bars } from "./bars";
import type { Shown } from "./load";

const namesIn = (lists: TimeShare[][]) => [...new Set(lists.flat().map(({ name }) => name))];

/** `lists` has one for each design. */
function rowsOf(lists: TimeShare[][]): BarRow[] {
  const longest = max(lists.flat(), ({ time_us }) => time_us);
  const totals = lists.map((list) => sum(list, ({ time_us }) => time_us));
  return namesIn(lists).map((name) => {
    const shares = lists.map((list) => list.find((each) => each.name === name && each.time_us > 0));
    return {
      name: capital(name),
      values: shares.map((share) => share?.time_us ?? 0),
      texts: shares.map((share) => (share ? quantity(share.time_us, "us", longest) : MISSING)),
      remarks: shares.map((share, i) =>
        share ? `${percent(share.time_us / totals[i]!)} · ${partName(share.bottleneck)}` : "",
      ),
    };
  });
}

export function Phases({ designs }: Shown) {
  const phases = designs.map(({ result }) => result.phases ?? []);
  const kindsIn = (phase: string) => phases.map((list) => list.find(({ name }) => name === phase)?.kinds ?? []);
  return phases.flat().length ? (
    <div class="sections whole phases">
      <Bars
        title="Time by phase"
        note="Each with its share, and its bottleneck."
        designs={designs}
        rows={rowsOf(phases)}
      />
      {namesIn(phases).map((phase) => (
        <Bars
          title={`${capital(phase)}, by kind`}
          note="Each with its share of the phase, and its bottleneck."
          designs={designs}
          rows={rowsOf(kindsIn(phase))}
        />
      ))}
    </div>
  ) : null;
}
