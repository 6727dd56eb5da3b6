// What applies to every plot and the table: the workload, the filters, and values relative to the stock GPU.
import { choose } from "../shell/location";
import { count, plural } from "../text/numbers";
import { Segments, Select } from "../ui/choice";
import { Icon } from "../ui/icon";
import { filterKeys, rangeText, setFilters } from "./selection";
import type { View } from "./view";

function Filters({ study, selection, query }: View) {
  const clear = () => choose(Object.fromEntries(filterKeys(query).map((key) => [key, null])));
  if (!selection.filters.size)
    return study.anyDone ? <small class="hint">Drag in a plot to filter; click a design to open it.</small> : null;
  return (
    <>
      {[...selection.filters].map(([field, range]) => (
        <button
          class="chip"
          aria-label={`Remove the filter on ${field.label}`}
          onClick={() => setFilters([field, null])}
        >
          {field.label} <b>{rangeText(field, range)}</b> <Icon name="close" />
        </button>
      ))}
      <button class="quiet" onClick={clear}>
        Clear filters
      </button>
    </>
  );
}

export function WorkloadChoice({ study }: Pick<View, "study">) {
  const labels = study.sweep.definition.workloads.map(({ label }) => label);
  const Choice = labels.length > 4 ? Select : Segments;
  return labels.length > 1 ? (
    <Choice
      label="Workload"
      value={labels[study.workload]!}
      options={labels}
      onChange={(workload) => choose({ workload })}
    />
  ) : null;
}

export function Toolbar(view: View) {
  const { study, selection, query } = view;
  const subsets = [
    { value: "", text: "All" },
    { value: "front", text: "Pareto front" },
    ...(study.anyFailed || query.get("only") === "failed" ? [{ value: "failed", text: "Failed" }] : []),
  ];
  const scales = [
    { value: "", text: "Absolute" },
    { value: "stock", text: "Relative to stock" },
  ];
  const shown = selection.rows.length;
  return (
    <div class="toolbar">
      <strong role="status" class="shown">
        {shown < study.length && `${count(shown)} of `}
        {plural(study.length, "design")}
      </strong>
      <Segments
        label="Designs"
        value={query.get("only") ?? ""}
        options={subsets}
        onChange={(only) => choose({ only: only || null })}
      />
      <Filters {...view} />
      <span class="spacer" />
      <WorkloadChoice study={study} />
      {study.stockFigures() && (
        <Segments
          label="Values"
          value={study.relative ? "stock" : ""}
          options={scales}
          onChange={(to) => choose({ relative: to || null })}
        />
      )}
    </div>
  );
}
