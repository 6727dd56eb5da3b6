// What the sweep looks for, and how it picks designs: objectives, constraints and the sampler.
import type { Direction } from "../api/types";
import { betterWay, labelOf } from "../text/names";
import { Segments, Select } from "../ui/choice";
import { type Draft, type Editing, type Pair, pairsOf, replaced, USUAL_OBJECTIVES, without } from "./draft";
import { Add, FieldError, Labelled, Remove, Text } from "./fields";
import { type Catalog, findWorkload } from "./keys";
import { SAME_AREA } from "./settings";

const DIRECTIONS = [
  { value: "min", text: "Minimise" },
  { value: "max", text: "Maximise" },
];

const SAMPLERS = [
  { value: "grid", text: "Grid", help: "Every design, or the first so many." },
  { value: "random", text: "Random", help: "Distinct designs, all equally likely." },
  { value: "lhs", text: "Latin hypercube", help: "Designs spread evenly over each axis." },
  {
    value: "search",
    text: "Search",
    help: "Learns from results, and picks the designs that promise most for the Pareto front.",
  },
];

const COMMON_CONSTRAINTS = {
  "No larger than stock": SAME_AREA,
  "No more power than stock": "power_w <= baseline.power_w",
};

/** The metrics of their own that all the workloads have. */
function ownMetrics(catalog: Catalog, workloads: Draft["workloads"]): string[] {
  const [first = [], ...others] = workloads.map(({ workload }) =>
    Object.keys(findWorkload(catalog, workload)?.metrics ?? {}),
  );
  return first.filter((name) => others.every((names) => names.includes(name)));
}

function usualObjectives(catalog: Catalog, workloads: Draft["workloads"]) {
  const [first, ...others] = workloads.map(({ workload }) => findWorkload(catalog, workload)?.objectives);
  const isShared = others.every((each) => JSON.stringify(each) === JSON.stringify(first));
  return pairsOf(first && isShared ? first : USUAL_OBJECTIVES);
}

/** Objectives that nobody has touched follow the workloads. */
export function objectivesFor(catalog: Catalog, draft: Draft, workloads: Draft["workloads"]) {
  const isUntouched = JSON.stringify(draft.objectives) === JSON.stringify(usualObjectives(catalog, draft.workloads));
  return isUntouched ? usualObjectives(catalog, workloads) : draft.objectives;
}

export function Objectives({ draft: { objectives, workloads }, edit, catalog }: Editing & { catalog: Catalog }) {
  const own = ownMetrics(catalog, workloads);
  const offered = own.filter((name) => betterWay(name) && !objectives.some(({ key }) => key === name));
  const add = (key: string) => edit({ objectives: [...objectives, { key, text: betterWay(key) ?? "min" }] });
  const change = (i: number, part: Partial<Pair<Direction>>) =>
    edit({ objectives: replaced(objectives, i, { ...objectives[i]!, ...part }) });
  return (
    <>
      {objectives.map(({ key, text }, i) => (
        <div>
          <div class="row">
            <Select
              label={`Direction ${i + 1}`}
              value={text}
              options={DIRECTIONS}
              onChange={(way) => change(i, { text: way as Direction })}
            />
            <Text
              label={`Objective ${i + 1}`}
              class="spacer"
              list="metrics"
              placeholder="a metric, or an expression such as tflops / power_w"
              path={`objectives.${key}`}
              value={key}
              onInput={(key) => change(i, { key })}
            />
            <Remove what={`objective ${i + 1}`} onClick={() => edit({ objectives: without(objectives, i) })} />
          </div>
          {objectives.findIndex((other) => other.key === key) === i && <FieldError path={`objectives.${key}`} />}
        </div>
      ))}
      <FieldError path="objectives" />
      <datalist id="metrics">
        {[...own, ...Object.keys(METRICS)].map((name) => (
          <option value={name}>{labelOf(name)}</option>
        ))}
      </datalist>
      <div class="tags">
        <Add onClick={() => add("")}>Objective</Add>
        {offered.map((name) => (
          <Add key={name} onClick={() => add(name)}>
            {labelOf(name)}
          </Add>
        ))}
      </div>
    </>
  );
}

export function Constraints({ draft: { constraints }, edit }: Editing) {
  const add = (text: string) => edit({ constraints: [...constraints, text] });
  return (
    <>
      {constraints.map((text, i) => (
        <div>
          <div class="row">
            Require
            <Text
              label={`Constraint ${i + 1}`}
              class="spacer"
              placeholder="such as power_w < 600"
              path={`constraints[${i}]`}
              value={text}
              onInput={(text) => edit({ constraints: replaced(constraints, i, text) })}
            />
            <Remove what={`constraint ${i + 1}`} onClick={() => edit({ constraints: without(constraints, i) })} />
          </div>
          <FieldError path={`constraints[${i}]`} />
        </div>
      ))}
      <FieldError path="constraints" />
      <div class="tags">
        <Add onClick={() => add("")}>Constraint</Add>
        {Object.entries(COMMON_CONSTRAINTS).map(
          ([name, text]) => !constraints.includes(text) && <Add onClick={() => add(text)}>{name}</Add>,
        )}
      </div>
    </>
  );
}

export function Sampler({ draft, edit }: Editing) {
  const best = ["", "pareto"].includes(draft.refine) ? "10" : draft.refine;
  const refinements = [
    { value: "", text: "Nothing" },
    { value: "pareto", text: "The Pareto front" },
    { value: best, text: `The best ${best}` },
  ];
  return (
    <>
      <div class="row">
        <Segments label="Sampler" value={draft.sampler} options={SAMPLERS} onChange={(sampler) => edit({ sampler })} />
        <small>{SAMPLERS.find(({ value }) => value === draft.sampler)?.help}</small>
      </div>
      <div class="params wide">
        <Labelled label="Budget (designs)">
          <Text
            label="Budget"
            path="budget"
            placeholder={draft.sampler === "grid" ? "all" : "100"}
            value={draft.budget}
            onInput={(budget) => edit({ budget })}
          />
        </Labelled>
        {(draft.sampler !== "grid" || draft.seed) && (
          <Labelled label="Seed">
            <Text label="Seed" path="seed" placeholder="1" value={draft.seed} onInput={(seed) => edit({ seed })} />
          </Labelled>
        )}
        <Labelled label="Mode" help="Fast mode simulates a sample of each kernel; exact mode all of it.">
          <Select label="Mode" value={draft.mode} options={["fast", "exact"]} onChange={(mode) => edit({ mode })} />
        </Labelled>
        {draft.mode === "fast" && (
          <Labelled label="Rerun in exact mode">
            <Select
              label="Rerun in exact mode"
              value={draft.refine}
              options={refinements}
              onChange={(refine) => edit({ refine })}
            />
          </Labelled>
        )}
      </div>
      {Object.entries({ budget: "Budget", seed: "Seed", refine: "Rerun in exact mode" }).map(([path, label]) => (
        <FieldError path={path} label={label} />
      ))}
      <label class="check">
        <input type="checkbox" checked={draft.baseline} onChange={() => edit({ baseline: !draft.baseline })} />
        Also run the stock GPU, to compare with
      </label>
    </>
  );
}
