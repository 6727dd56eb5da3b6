// What if: a slider for each axis, the figures that the server predicts there, and a button that simulates the design.
import { useState } from "preact/hooks";
import { get, runJobs, submitJob } from "../api/client";
import type { Prediction, Value, WhatIfAxes, WhatIfAxis } from "../api/types";
import { useLoad } from "../api/use-load";
import { go, useRestlessChoice } from "../shell/location";
import { inPageWords } from "../text/messages";
import { gpuName } from "../text/names";
import { plural } from "../text/numbers";
import { setting } from "../text/units";
import { Action } from "../ui/action";
import { fixedText } from "./fixed";
import { OtherWork } from "./other-work";
import type { Study } from "./study";
import { designAt, type Dial, dialsOf, readPositions, writePositions } from "./what-if-dials";
import { WhatIfFigures } from "./what-if-figures";
import { usePrediction } from "./what-if-load";

const valueText = (study: Study, name: string, value?: Value | null) =>
  name === "gpu" ? gpuName(String(value)) : setting(value ?? undefined, study.field(name).column.unit);

function Slider({ study, dial, at, onMove }: { study: Study; dial: Dial; at: number; onMove: (at: number) => void }) {
  const label = dial.axes.map(({ name }) => study.field(name).label).join(", ");
  const textOf = (value: (axis: WhatIfAxis, i: number) => Value | null | undefined) =>
    dial.axes.map((axis, i) => valueText(study, axis.name, value(axis, i))).join(", ");
  const text = textOf(({ stops }) => stops[at]);
  const stockText = textOf((_, i) => dial.stockValues[i]);
  const stockName = dial.gpu ? `Stock ${gpuName(dial.gpu)}` : study.stock.name;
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
        <small class="stock-mark" title={`${stockName}: ${stockText}`}>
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
  const { simulated, designs, between } = workloads[study.workload]!;
  const unseen = new Intl.ListFormat("en", { type: "disjunction" }).format(
    between.map((name) => study.field(name).label),
  );
  return (
    <p>
      <span class={`source ${simulated ? "" : "predicted"}`}>{simulated ? "Simulated" : "Predicted"}</span>{" "}
      <small>
        {simulated ? `in ${mode} mode.` : `from ${plural(designs, "design")}, with the mean error to expect.`}
        {unseen && ` None has this ${unseen}, and a step between their values is not seen.`}
        {study.stockFigures(mode) && ` Changes are from ◇\u00a0${study.stock.name}.`}
      </small>
    </p>
  );
}

function Outcome({ study, axes, prediction }: { study: Study; axes: WhatIfAxis[]; prediction: Prediction }) {
  const figures = prediction.workloads[study.workload]!;
  if (figures.reason) return <p class="no-figures">{inPageWords(figures.reason)}</p>;
  const params = axes
    .filter(({ name, baselines }) => figures.set[name] !== baselines[study.workload])
    .map(({ name }) => study.field(name))
    .filter((field) => field.isParameter && study.applies(field));
  const fixed = fixedText(study);
  const solved = study.fieldsOf(({ kind }) => kind === "solved");
  return (
    <>
      <Source study={study} prediction={prediction} />
      <WhatIfFigures study={study} figures={figures} mode={prediction.mode} isOtherWork={params.length > 0} />
      <OtherWork study={study} params={params} />
      {fixed && <small>{fixed}</small>}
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
  const { job, simulated, row_job } = prediction?.workloads[study.workload] ?? {};
  const missing = prediction?.workloads.flatMap((each) => (each.job && !each.simulated ? [each.job] : [])) ?? [];
  const place = new URLSearchParams({ sweep: `${study.sweep.id}`, workload: study.label });
  const open = async () => go(row_job ? `/jobs/${row_job}` : `/jobs/${(await submitJob(job!)).id}?${place.toString()}`);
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
  const [choice, setChoice] = useRestlessChoice("if");
  const dials = dialsOf(axes, study.workload, choice);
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
        {prediction ? <Outcome {...{ study, axes, prediction }} /> : <p class="no-figures">{error}</p>}
      </div>
    </section>
  );
}

export function WhatIf({ study }: { study: Study }) {
  const { id } = study.sweep;
  const { value } = useLoad((signal) => get<WhatIfAxes>(`/sweeps/${id}/axes`, signal), `${id}`);
  return value ? <Card key={id} study={study} axes={value.axes} /> : null;
}
