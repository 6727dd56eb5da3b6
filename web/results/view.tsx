// What every part of the results page is given, and the menus with which it keeps its choices in the URL.
import type { Column } from "../api/types";
import { choose } from "../shell/location";
import { Select } from "../ui/choice";
import { columnLabel, type Field } from "./field";
import type { Selection } from "./selection";
import type { Study } from "./study";

export interface View {
  study: Study;
  selection: Selection;
  query: URLSearchParams;
}

const GROUPS = {
  axis: "Axes",
  solved: "Axes",
  objective: "Objectives",
  let: "Expressions",
  stall: "Stalls",
  metric: "Metrics",
  job: "Metrics",
  mark: "",
};
const NONE = "none";

export const columnsOf = (fields: Field[]) => fields.map((field) => field.column);

function menuOf({ sweep }: Study, key: string, label: string, options: Column[], value: string, first: string[]) {
  const listed = options.map((column) => ({
    value: column.name,
    text: columnLabel(column, sweep.definition),
    group: GROUPS[column.kind],
  }));
  return (
    <Select
      class="inline"
      label={label}
      value={value}
      options={[...first, ...listed]}
      onChange={(name) => choose({ [key]: name })}
    />
  );
}

/** The field that the URL's `key` names, if it is one of the options, and the menu that changes it. */
export function fieldMenu({ study, query }: View, key: string, label: string, options: Column[], usual: Field) {
  const chosen = options.find(({ name }) => name === query.get(key));
  const field = chosen ? study.field(chosen.name) : usual;
  const all = options.some(({ name }) => name === field.name) ? options : [field.column, ...options];
  return [field, menuOf(study, key, label, all, field.name, [])] as const;
}

export function optionalFieldMenu(
  { study, query }: View,
  key: string,
  label: string,
  options: Column[],
  usual?: Field,
) {
  const chosen = options.find(({ name }) => name === query.get(key));
  const field = query.get(key) === NONE ? undefined : chosen ? study.field(chosen.name) : usual;
  return [field, menuOf(study, key, label, options, field?.name ?? NONE, [NONE])] as const;
}
