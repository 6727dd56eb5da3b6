// The figures of the design that the sliders are at, each marked as predicted or not.
import type { PredictedWorkload, Prediction } from "../api/types";
import { Gain } from "../stock/gain";
import { smallPercent } from "../text/numbers";
import { Change } from "../ui/change";
import type { Field } from "./field";
import type { Study } from "./study";

const FIGURES_MAX = 8;
const USUAL = ["time_us", "power_w", "energy_j", "area_mm2", "cost_usd"];

/** An error that is stated as less would promise more than the figure shows. */
const ERROR_MIN = 0.001;

/** What the sweep is about, its goals, and then the usual figures. */
function fieldsToShow(study: Study, metrics: PredictedWorkload["metrics"]): Field[] {
  const own = study.fieldsOf(({ kind, main, unit }) => kind === "let" || (kind === "metric" && main && !unit));
  const usual = USUAL.filter((name) => study.has(name)).map((name) => study.field(name));
  const all = [study.mainMetric, ...study.ownObjectives, ...own, ...usual, ...study.objectives];
  return [...new Set(all)].filter(({ name }) => name in metrics).slice(0, FIGURES_MAX);
}

interface Props {
  study: Study;
  figures: PredictedWorkload;
  mode: Prediction["mode"];
}

/** A change that is within the prediction's error is neither a win nor a loss. */
function Figure({ study, figures, mode, field }: Props & { field: Field }) {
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
        {error ? (
          <Change value={value} from={from} better={Math.abs(value / from - 1) > error ? field.better : undefined} />
        ) : (
          <Gain metric={field.name} value={value} from={from} better={field.better} errors={timeErrors} />
        )}{" "}
        {error > 0 && <small class="error-margin">error {smallPercent(Math.max(error, ERROR_MIN))}</small>}
      </dd>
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
