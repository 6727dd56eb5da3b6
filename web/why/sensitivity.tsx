// What would help: the design run again with each resource improved, ranked by the gain, with what each costs.
import { max, sort } from "d3-array";
import type { Lever, Result, Sensitivity } from "../api/types";
import { openComparison } from "../design/header";
import { type Done, requestOf } from "../design/load";
import { capital, labelOf, lowered, partName } from "../text/names";
import { plural, smallPercent } from "../text/numbers";
import { speedUp } from "../text/speed-up";
import { Action } from "../ui/action";
import { Change } from "../ui/change";
import { Gains } from "./gains";
import { agreement, GAIN_RULE, isGain, topChange } from "./levers";

const COSTS = ["time_us", "power_w", "energy_j", "area_mm2"] as const;

/** So that a small gain never looks large. */
const FULL_GAIN_MIN = 0.5;

const REMARKS: Partial<Record<Lever["effect"], string>> = {
  no_more: "Fewer of these give as much.",
  unclear: "Within the sampling error.",
  slows: "Slower than the clock explains.",
  costs_clock: "The cap lowers the clock.",
  needs_rebuild: "The compiler padded the registers to match the LDS. Unpadded, see twice the registers and LDS.",
};

interface Context {
  design: Done;
  result: Result;
  /** The job of the unchanged design, in the mode and model of the reruns. */
  unchanged: number;
  /** The gain that fills a bar. */
  fullGain: number;
}

function LeverRow({ lever, design, result, unchanged, fullGain }: Context & { lever: Lever }) {
  const { change, set, speedup, bottleneck, effect } = lever;
  const improved = { ...requestOf(design), set: { ...design.recipe.set, ...set } };
  return (
    <tr class={isGain(lever) ? "" : "muted"}>
      <td>
        <div>{capital(change)}</div>
        <code class="muted">
          {Object.entries(set)
            .map(([key, value]) => `${key}=${value}`)
            .join(" ")}
        </code>
      </td>
      <td class="number strong">{speedUp(speedup)}</td>
      <td class="gain">
        <span class="track">
          <span class="series-1" style={{ width: `${(100 * Math.max(speedup - 1, 0)) / fullGain}%` }} />
        </span>
      </td>
      {COSTS.map((name) => (
        <td class="number">
          <Change
            value={lever[name]}
            from={result.metrics[name]!}
            better={lever.within_error && name !== "area_mm2" ? undefined : "min"}
          />
        </td>
      ))}
      <td>
        {partName(bottleneck)}
        {REMARKS[effect] && <small>{REMARKS[effect]}</small>}
      </td>
      <td class="number">
        <Action
          class="quiet"
          label={`Compare with ${change}`}
          busyText="Running…"
          act={() => openComparison(improved, (id) => [id, unchanged])}
        >
          Compare
        </Action>
      </td>
    </tr>
  );
}

function Levers({ levers, ...context }: Context & { levers: Lever[] }) {
  return levers.length ? (
    <div class="levers scrolls-across" tabIndex={0}>
      <table class="list plain">
        <thead>
          <tr>
            <th class="lever">Change</th>
            <th class="number">Speed-up</th>
            <th class="gain" />
            {COSTS.map((name) => (
              <th class="number">{labelOf(name)}</th>
            ))}
            <th class="then">Bottleneck then</th>
            <td class="act" />
          </tr>
        </thead>
        <tbody>
          {levers.map((lever) => (
            <LeverRow key={lever.key} lever={lever} {...context} />
          ))}
        </tbody>
      </table>
    </div>
  ) : null;
}

/** The gains, and folded away, the changes that are none. */
function Ranking({ levers, ...context }: Context & { levers: Lever[] }) {
  const [gains, others] = [levers.filter(isGain), levers.filter((lever) => !isGain(lever))];
  return (
    <>
      {gains.length === 0 && <p>None of these is a clear gain.</p>}
      <Levers levers={gains} {...context} />
      {others.length > 0 && (
        <details>
          <summary>{plural(others.length, "change")} with no clear gain</summary>
          <Levers levers={others} {...context} />
        </details>
      )}
    </>
  );
}

function Skipped({ skipped }: Pick<Sensitivity, "skipped">) {
  return skipped.length ? (
    <details>
      <summary>{plural(skipped.length, "change")} not tried</summary>
      <ul class="sources">
        {skipped.map(({ change, reason }) => (
          <li>
            {capital(change)}: <span class="muted">{reason}</span>
          </li>
        ))}
      </ul>
    </details>
  ) : null;
}

function Bottleneck({ result, sensitivity }: { result: Result; sensitivity: Sensitivity }) {
  const others = new Set(
    result.launches.map(({ bottleneck }) => bottleneck).filter((each) => each !== result.bottleneck),
  );
  return (
    <section class="card stack diagnosis" aria-label="Diagnosis">
      <h2>Bottleneck: {lowered(partName(result.bottleneck))}</h2>
      <p>{agreement(result, sensitivity)}</p>
      {others.size > 0 && (
        <small>
          This is of the whole workload. Some of its kernels have bottlenecks of their own:{" "}
          {[...others].map((each) => lowered(partName(each))).join(", ")}.
        </small>
      )}
    </section>
  );
}

export function Sensitivity(props: { design: Done; result: Result; job: number; sensitivity: Sensitivity }) {
  const { design, result, sensitivity } = props;
  const { error, together, whole_chip, skipped } = sensitivity;
  const resources = sort([...sensitivity.resources, ...together], ({ speedup }) => -speedup);
  const isAlike = result.mode === design.result.mode && result.model_version === design.result.model_version;
  const context = {
    design,
    result,
    unchanged: isAlike ? design.job.id : props.job,
    fullGain: max([...resources, ...whole_chip], ({ speedup }) => Math.max(speedup - 1, FULL_GAIN_MIN))!,
  };
  // The change that the diagnosis names comes right under it.
  const isWholeChipFirst = whole_chip.includes(topChange(result, sensitivity)!);
  const wholeChip = (
    <section class="card stack" aria-label="More of everything">
      <header>
        <h2>More of everything</h2>
        <small>These point to no one resource, so they are ranked apart, by the same rule.</small>
      </header>
      <Ranking levers={whole_chip} {...context} />
    </section>
  );
  return (
    <>
      <Bottleneck result={result} sensitivity={sensitivity} />
      {isWholeChipFirst && wholeChip}
      <section class="card stack" aria-label="What would help">
        <header>
          <h2>What would help</h2>
          <small>
            Each row is this design run again with one resource improved, or a few that work together. {GAIN_RULE}{" "}
            {error > 0 && `This design's is ${smallPercent(error)}. `}
            {"tokens_per_s" in result.metrics && "The speed-up is also the gain in tokens a second."}
          </small>
        </header>
        <Ranking levers={resources} {...context} />
        <Skipped skipped={skipped} />
      </section>
      {!isWholeChipFirst && wholeChip}
      <Gains levers={[...resources, ...whole_chip]} result={result} />
    </>
  );
}
