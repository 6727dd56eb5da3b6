// The answer before the plots: the stock GPU, and the best selected design by each objective, on the chosen workload.
import { runJobs } from "../api/client";
import type { Baseline } from "../api/types";
import { Gain } from "../stock/gain";
import { hasOneStock } from "../stock/reference";
import { listed, lowered, partName } from "../text/names";
import { Action } from "../ui/action";
import { isSame } from "../ui/change";
import { stockSettings } from "./about";
import type { Field } from "./field";
import { superlative, TOO_CLOSE } from "./marks";
import { OtherWork } from "./other-work";
import { servingOf } from "./serving";
import type { Study } from "./study";
import { USUAL_METRICS } from "./usual";
import type { View } from "./view";

const FIGURES_MAX = 5;
const DEFAULT_OBJECTIVES = "time_us,energy_j,area_mm2";

/** The rows that meet the constraints and have the least `sign` times their value. */
function leastRows(rows: Int32Array, values: Float64Array, sign: number, feasible: Float64Array) {
  let found: number[] = [];
  let least = Infinity;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    const value = sign * values[row]!;
    if (!(value <= least) || feasible[row] === 0) continue;
    if (value < least) found = [];
    found.push(row);
    least = value;
  }
  return Int32Array.from(found);
}

/** Equal values are told apart by the other objectives. */
function bestRow({ study, selection }: View, by: Field): number | undefined {
  const bestOf = (rows: Int32Array, { name, better }: Field) =>
    leastRows(rows, study.column(name), better === "min" ? 1 : -1, study.column("feasible"));
  let rows = bestOf(selection.rows, by);
  for (const other of study.objectives) {
    const fewer = bestOf(rows, other);
    if (fewer.length) rows = fewer;
  }
  return rows[0];
}

/** The fields that get a tile. A model that is served is judged by its tokens, unless the file has its own objectives.
 * Nothing else is best at work whose size varies, with no stock result to go by. */
function headlineFields(study: Study): Field[] {
  const { definition } = study.sweep;
  const serving = servingOf(study)?.headlines ?? [];
  const isDefault = Object.keys(definition.objectives).join() === DEFAULT_OBJECTIVES;
  if (!hasOneStock(definition) && !serving.length) return [];
  const overall = study.objectives.slice(0, 1).filter((field) => field.isOverall);
  return [...new Set([...serving, ...(serving.length && isDefault ? [] : study.ownObjectives), ...overall])];
}

/** The other figures of a design that is best in one: all overall, or none. */
function Besides({ study, field, value }: { study: Study; field: Field; value: (field: Field) => number }) {
  const named = (wanted: string) => study.fieldsOf(({ name }) => name === wanted);
  const own = headlineFields(study).filter((other) => !other.isOverall);
  const leading = new Set(field.isOverall ? study.objectives : [...own.slice(0, 1), ...named("power_w"), ...own]);
  const others = [...new Set([...[...leading].slice(0, FIGURES_MAX), ...named("cost_usd")])].filter(
    (other) => other !== field && !Number.isNaN(value(other)),
  );
  const text = (other: Field) => other.absolute(value(other)).replace(" ", "\u00a0");
  const plain = others.filter(({ name }) => USUAL_METRICS.includes(name.replace(/^objective\./, "")));
  return (
    <>
      {others
        .filter((other) => !plain.includes(other))
        .map((other) => (
          <small>
            {other.label}: {text(other)}
          </small>
        ))}
      <small>
        {plain.some((other) => other.isOverall) && "Overall: "}
        {plain.map(text).join(" · ")}
      </small>
    </>
  );
}

/** The parameters that bear on a figure, and in which a design differs from stock. */
const changedParams = (study: Study, field: Field, row: number) =>
  study.settings.filter(
    (each) => each.isParameter && (field.isOverall || study.applies(each)) && each.values[row] !== each.stock,
  );

const Tags = ({ pairs }: { pairs: (readonly [string, string])[] }) => (
  <span class="tags">
    {pairs.map(([label, value]) => (
      <span class="tag">
        {label} <b>{value}</b>
      </span>
    ))}
  </span>
);

const placeOf = (study: Study, field: Field) => (study.hasSeveral && field.isOfWorkload ? ` on ${study.label}` : "");

function BestTile({ study, field, row }: { study: Study; field: Field; row: number }) {
  const value = (each: Field) => study.column(each.name)[row]!;
  const mode = study.modeOf(row);
  const settings = [...study.settings, ...study.winners].filter((each) => !Number.isNaN(value(each)));
  const elsewhere = study.failureElsewhere(row);
  return (
    <a class="card tile" href={`/jobs/${study.job(row)}`}>
      <span class="label">
        {superlative(field)}
        {placeOf(study, field)}
        {study.isRefined(row) && " (exact)"}
      </span>
      <span class="figure">
        {field.absolute(value(field))}{" "}
        <Gain
          metric={field.name}
          value={value(field)}
          from={study.stockOf(field, mode)}
          better={field.better}
          errors={study.timeErrors(row, field)}
        />
      </span>
      <OtherWork study={study} params={changedParams(study, field, row)} />
      <Besides study={study} field={field} value={value} />
      {field.name === "time_us" && study.column("too_close")[row] === 1 && <small>~ {TOO_CLOSE}</small>}
      {elsewhere && <small class="reason">It failed on {elsewhere.workload}.</small>}
      <Tags pairs={settings.map((each) => [each.label, each.show(value(each))])} />
    </a>
  );
}

interface StockProps {
  study: Study;
  fields: Field[];
  /** Those in which the best design only equals the stock GPU, and which have no tile of their own. */
  unbeaten: Field[];
  onSimulated: () => void;
}

const missingJobs = (baseline?: Baseline) =>
  baseline?.workloads.flatMap(({ figures, job }) => (!figures && job ? [job] : [])) ?? [];

/** Its figure in the sweep's other mode, and overall. */
function OtherFigures({ study, fields }: Pick<StockProps, "study" | "fields">) {
  const field = fields[0]!;
  const modes = study.modes.filter((mode) => mode !== study.stockMode);
  const figures = [
    ...modes.map((mode) => [`In ${mode} mode`, field, study.stockOf(field, mode)] as const),
    ...fields.slice(1).flatMap((each) => (each.isOverall ? [[each.label, each, each.stock] as const] : [])),
  ];
  return (
    <>
      {figures
        .filter(([, , value]) => !Number.isNaN(value))
        .map(([label, each, value]) => (
          <small>
            {label}: {each.absolute(value)}
          </small>
        ))}
    </>
  );
}

function StockTile({ study, fields, unbeaten, onSimulated }: StockProps) {
  const { name, results } = study.stock;
  const [field, figures] = [fields[0]!, study.stockFigures()];
  const missing = study.sweep.private.length ? [] : study.modes.flatMap((mode) => missingJobs(results[mode]));
  if (!figures && !(missing.length && results[study.stockMode]?.workloads[study.workload]!.job)) return null;
  return (
    <div class="card tile stock">
      <span class="label">
        ◇ {name}
        {figures && `, ${lowered(field.label)}${placeOf(study, field)}`}
        {figures && study.refined.length > 0 && ` (${study.stockMode})`}
      </span>
      {figures && (
        <>
          <span class="figure">{field.absolute(field.stock)}</span>
          <Besides study={study} field={field} value={(other) => other.stock} />
          <small>Bottleneck: {lowered(partName(String(figures.bottleneck)))}</small>
          <OtherFigures study={study} fields={fields} />
          {unbeaten.length > 0 && (
            <small>
              <b>No design here beats it</b> in {listed(unbeaten.map(({ label }) => lowered(label)))}.
            </small>
          )}
        </>
      )}
      <Tags pairs={stockSettings(study)} />
      {missing.length > 0 && (
        <>
          <small>
            {figures && study.refined.length
              ? "Refined designs need its exact result."
              : "Designs need its result to be shown against it."}
          </small>
          <Action act={() => runJobs(missing).then(onSimulated)} busyText="Simulating…">
            Simulate it
          </Action>
        </>
      )}
    </div>
  );
}

export function Headlines({ onSimulated, ...view }: View & { onSimulated: () => void }) {
  const { study } = view;
  const fields = headlineFields(study).filter((field, i) => i === 0 || field.varies);
  if (!fields.length) return null;
  const tiles = fields.map((field) => ({ field, row: bestRow(view, field) }));
  // A served model has many tiles, and those of latency often just repeat the stock GPU's figures.
  const isAsStock = (field: Field, row: number) =>
    isSame(study.column(field.name)[row]!, study.stockOf(field, study.modeOf(row)));
  const folded = tiles.filter(({ field, row }) => servingOf(study) && row !== undefined && isAsStock(field, row));
  const own = tiles.filter((tile) => !folded.includes(tile));
  return (
    <section class="tiles" aria-label="Best designs">
      <StockTile study={study} fields={fields} unbeaten={folded.map(({ field }) => field)} onSimulated={onSimulated} />
      {own.map(({ field, row }) => row !== undefined && <BestTile study={study} field={field} row={row} />)}
    </section>
  );
}
