// What if: a slider for each axis, the figures that the server predicts there, and a button that simulates the design.
import { useMemo, useState } from "preact/hooks";
import { get, runJobs, submitJob } from "../api/client";
import type { Prediction, Value, WhatIfAxes, WhatIfAxis } from "../api/types";
import { useLoad } from "../api/use-load";
import { go, useRestlessChoice } from "../shell/location";
import { capital, gpuName } from "../text/names";
import { plural } from "../text/numbers";
import { setting } from "../text/units";
import { Action } from "../ui/action";
import type { Study } from "./study";
import { designAt, type Dial, dialsOf, readPositions, writePositions } from "./what-if-dials";
import { WhatIfFigures } from "./what-if-figures";
import { usePrediction } from "./what-if-load";

const valueText = (study: Study, name: string, value?: Value | null) =>
  name === "gpu" ? gpuName(String(value)) : setting(value ?? undefined, study.field(name).column.unit);

function Slider({ study, dial, at, onMove }: { study: Study; dial: Dial; at: number; onMove: (at: number) => void }) {
  const label = dial.axes.map(({ name }) => study.field(name).label).join(", ");
  const textOf = (value: (axis: WhatIfAxis) => Value | null | undefined) =>
    dial.axes.map((axis) => valueText(study, axis.name, value(axis))).join(", ");
  const text = textOf(({ stops }) => stops[at]);
  const stockText = textOf(({ baselines }) => baselines[study.workload]);
  return (
    <div class="dial">
      <span>{label}</span>
      <b>{text}</b>
      <input
        type="range"
        aria-label={`What if: ${label}`}
        aria-valuetext={text}
        max={dial.count - 1}
        value={at}
        onInput={(event) => onMove(event.currentTarget.valueAsNumber)}
      />
      {dial.stock >= 0 ? (
        <small class="stock-mark" title={`${study.stock.name}: ${stockText}`}>
          <span style={{ left: `${(100 * dial.stock) / (dial.count - 1)}%` }}>◇</span>
        </small>
      ) : (
        <small>◇ {stockText} is outside the sweep</small>
      )}
    </div>
  );
}

/** Where the figures come from, and what they are compared with. */
function Source({ study, prediction: { workloads, mode } }: { study: Study; prediction: Prediction }) {
  const { simulated, designs } = workloads[study.workload]!;
  return (
    <p>
      <span class={`source ${simulated ? "" : "predicted"}`}>{simulated ? "Simulated" : "Predicted"}</span>{" "}
      <small>
        {simulated
          ? `in ${mode} mode.`
          : `from ${plural(designs, "design")}, with the mean error that cross-validation gives.`}
        {study.stockFigures(mode) && ` Changes are from ◇\u00a0${study.stock.name}.`}
      </small>
    </p>
  );
}

function Outcome({ study, prediction }: { study: Study; prediction: Prediction }) {
  const figures = prediction.workloads[study.workload]!;
  if (figures.reason) return <p class="no-figures">{capital(figures.reason)}.</p>;
  const solved = study.fieldsOf(({ kind }) => kind === "solved");
  return (
    <>
      <Source study={study} prediction={prediction} />
      <WhatIfFigures study={study} figures={figures} mode={prediction.mode} />
      {solved.map(({ name, label }) => (
        <small>
          {label}, solved: <b>{valueText(study, name, figures.set[name])}</b>
        </small>
      ))}
      {prediction.unmet.map((constraint) => (
        <small class="reason">These figures fail the constraint {constraint}.</small>
      ))}
    </>
  );
}

interface ButtonProps {
  study: Study;
  prediction?: Prediction;
  isStale: boolean;
  onSimulated: () => void;
}

/** Overall figures need every workload, so all are simulated. */
function SimulateButton({ study, prediction, isStale, onSimulated }: ButtonProps) {
  const { job, simulated } = prediction?.workloads[study.workload] ?? {};
  const missing = prediction?.workloads.flatMap((each) => (each.job && !each.simulated ? [each.job] : [])) ?? [];
  const open = async () => go(`/jobs/${(await submitJob(job!)).id}`);
  const simulate = () => runJobs(missing).finally(onSimulated);
  return (
    <Action
      act={simulated ? open : simulate}
      class={simulated ? undefined : "primary"}
      busyText={simulated ? undefined : "Simulating…"}
      disabled={!job || isStale}
    >
      {simulated ? "Open this design" : "Simulate this design"}
    </Action>
  );
}

function Card({ study, axes }: { study: Study; axes: WhatIfAxis[] }) {
  const dials = useMemo(() => dialsOf(axes, study.workload), [axes, study.workload]);
  const [choice, setChoice] = useRestlessChoice("if");
  const [runs, setRuns] = useState(0);
  const positions = readPositions(dials, choice);
  const { prediction, error, isStale } = usePrediction(study.sweep.id, designAt(dials, positions), study, runs);
  const move = (moved: number) => (to: number) =>
    setChoice(
      writePositions(
        dials,
        positions.map((at, i) => (i === moved ? to : at)),
      ),
    );
  return (
    <section class="card what-if" aria-label="What if">
      <header>
        <h2>What if{study.hasSeveral && `, on ${study.label}`}</h2>
        <button class="quiet" disabled={!choice} onClick={() => setChoice("")}>
          Reset
        </button>
        <SimulateButton {...{ study, prediction, isStale }} onSimulated={() => setRuns((count) => count + 1)} />
      </header>
      <div class="dials">
        {dials.map(
          (dial, i) => dial.count > 1 && <Slider study={study} dial={dial} at={positions[i]!} onMove={move(i)} />,
        )}
      </div>
      <div class="outcome" aria-live="polite" aria-busy={isStale}>
        {prediction ? <Outcome study={study} prediction={prediction} /> : <p class="no-figures">{error}</p>}
      </div>
    </section>
  );
}

export function WhatIf({ study }: { study: Study }) {
  const { id } = study.sweep;
  const { value } = useLoad((signal) => get<WhatIfAxes>(`/sweeps/${id}/axes`, signal), `${id}`);
  return value ? <Card key={id} study={study} axes={value.axes} /> : null;
}
