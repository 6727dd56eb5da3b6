// The figures of the design that the sliders are at, each marked as predicted or not.
import type { PredictedWorkload, Prediction } from "../api/types";
import { Gain, isOfDesign } from "../stock/gain";
import { smallPercent } from "../text/numbers";
import type { Field } from "./field";
import { servingOf } from "./serving";
import type { Study } from "./study";
import { USUAL_METRICS } from "./usual";

const OWN_FIGURES_MAX = 5;

/** A model that is served has these as its latency, and as the energy of a token. */
const RESTATED_BY_SERVING = ["time_us", "energy_j"];

/** An error that is stated as less would promise more than the figure shows. */
const ERROR_MIN = 0.001;

/** What the sweep is about, the usual figures, and those over all its workloads. */
function fieldsToShow(study: Study, metrics: PredictedWorkload["metrics"]): Field[] {
  const serving = servingOf(study);
  const defined = study
    .fieldsOf(({ kind, main, unit }) => kind === "let" || (kind === "metric" && main && !unit))
    .filter((field) => field.varies);
  const own = [...new Set([...(serving?.headlines ?? []), ...study.ownObjectives, ...defined])].filter(
    ({ name }) => !USUAL_METRICS.includes(name),
  );
  const usual = USUAL_METRICS.filter((name) => study.has(name) && !(serving && RESTATED_BY_SERVING.includes(name)));
  const overall = study.objectives.filter(({ name }) => study.hasSeveral && !isOfDesign(name));
  const all = [
    study.mainMetric,
    ...own.slice(0, OWN_FIGURES_MAX),
    ...usual.map((name) => study.field(name)),
    ...overall,
  ];
  return [...new Set(all)].filter(({ name }) => name in metrics);
}

interface Props {
  study: Study;
  figures: PredictedWorkload;
  mode: Prediction["mode"];
  /** Then a change is no better or worse, unless it is one of the design alone. */
  isOtherWork: boolean;
}

function Figure({ study, figures, mode, isOtherWork, field }: Props & { field: Field }) {
  const [value, error] = [figures.metrics[field.name]!, figures.errors[field.name]!];
  const from = study.stockOf(field, mode);
  const timeErrors = [figures.metrics.time_error, Number(study.stockFigures(mode)?.time_error)];
  return (
    <div class={error ? "predicted" : undefined}>
      <dt>{field.label}</dt>
      <dd class="value">
        {error > 0 && "≈\u00a0"}
        {field.absolute(value)}
      </dd>
      <dd>
        <Gain
          metric={field.name}
          value={value}
          from={from}
          better={isOtherWork && !isOfDesign(field.name) ? undefined : field.better}
          errors={timeErrors}
          predictionError={error}
        />
      </dd>
      <dd>{error > 0 && <small>Mean error ±{smallPercent(Math.max(error, ERROR_MIN))}</small>}</dd>
    </div>
  );
}

export function WhatIfFigures(props: Props) {
  return (
    <dl>
      {fieldsToShow(props.study, props.figures.metrics).map((field) => (
        <Figure {...props} field={field} />
      ))}
    </dl>
  );
}
