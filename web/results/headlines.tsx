// The answer before the plots: the stock GPU, and the best selected design by each objective.
import { runJob } from "../api/client";
import { lowered, partName } from "../text/names";
import { Action } from "../ui/action";
import { Change } from "../ui/change";
import type { Field } from "./field";
import { superlative } from "./marks";
import { variesWorkload } from "./stock";
import type { Study } from "./study";
import type { View } from "./view";

/** Equal values are told apart by the other objectives. */
function bestRow({ study, selection: { rows } }: View, by: Field): number | undefined {
  const [{ values }, { objectives }, feasible] = [by, study, study.column("feasible")];
  const sign = by.better === "min" ? 1 : -1;
  function winsTie(row: number, rival: number) {
    const field = objectives.find((other) => other.values[row] !== other.values[rival]);
    return field?.beats(field.values[row]!, field.values[rival]!);
  }
  let best = -1;
  let least = Infinity;
  for (let i = 0; i < rows.length; i++) {
    const row = rows[i]!;
    const value = sign * values[row]!;
    if (!(value <= least) || feasible[row] === 0 || (value === least && !winsTie(row, best))) continue;
    best = row;
    least = value;
  }
  return best < 0 ? undefined : best;
}

/** The other figures of a design that is best in one. */
function besides(study: Study, field: Field, value: (field: Field) => number) {
  const others = [...new Set([study.objectives[0]!, study.field("power_w"), ...study.objectives])];
  return others
    .filter((other) => other !== field)
    .slice(0, 3)
    .map((other) => other.absolute(value(other)))
    .join(" · ");
}

function BestTile({ study, field, row }: { study: Study; field: Field; row: number }) {
  const value = field.values[row]!;
  return (
    <a class="card tile" href={`/jobs/${study.job(row)}`}>
      <span class="label">{superlative(field)}</span>
      <span class="figure">
        {field.absolute(value)} <Change value={value} from={field.stock} better={field.better} />
      </span>
      <small>{besides(study, field, (other) => other.values[row]!)}</small>
      <span class="tags">
        {study.settings.map((setting) => (
          <span class="tag">
            {setting.label} <b>{setting.show(setting.values[row]!)}</b>
          </span>
        ))}
      </span>
    </a>
  );
}

function StockTile({ study, onSimulated }: { study: Study; onSimulated: () => void }) {
  const { name, workloads } = study.stock!;
  const [field, { figures, job }] = [study.objectives[0]!, workloads[study.workload]!];
  const missing = workloads.flatMap((each) => (!each.figures && each.job ? [each.job] : []));
  if (!job) return null;
  return (
    <div class="card tile stock">
      <span class="label">
        ◇ {name}
        {missing.length === 0 && `, ${lowered(field.label)}`}
      </span>
      {missing.length ? (
        <>
          <small>It has no result yet. Once it has, designs are shown against it.</small>
          <Action act={() => Promise.all(missing.map(runJob)).then(onSimulated)} busyText="Simulating…">
            Simulate it
          </Action>
        </>
      ) : (
        <>
          <span class="figure">{field.absolute(field.stock)}</span>
          <small>{besides(study, field, (other) => other.stock)}</small>
          <small>Bottleneck: {lowered(partName(String(figures?.bottleneck)))}</small>
          {variesWorkload(study.sweep.definition) && (
            <small>With the workload's parameters as set, not as swept.</small>
          )}
        </>
      )}
    </div>
  );
}

export function Headlines({ onSimulated, ...view }: View & { onSimulated: () => void }) {
  const { study } = view;
  if (!study.stock) return null;
  const varying = study.objectives.filter((field, i) => i === 0 || field.varies);
  const tiles = varying.map((field) => ({ field, row: bestRow(view, field) }));
  return (
    <section class="tiles" aria-label="Best designs">
      <StockTile study={study} onSimulated={onSimulated} />
      {tiles.map(({ field, row }) => row !== undefined && <BestTile study={study} field={field} row={row} />)}
    </section>
  );
}
