// The form's axes: what varies from design to design, as a list or a range.
import { labelOf } from "../text/names";
import { typed } from "../text/numbers";
import { spellUnit } from "../text/units";
import { Select } from "../ui/choice";
import { axisValues, type DraftAxis, type Editing, listAxis } from "./draft";
import { Add, FieldError, Remove, replaced, Text, without } from "./fields";
import { type Key, keyOptions, suggestion, usualText } from "./keys";

const COMMON_KEYS = [
  "mfma.cores_per_cu",
  "mfma.scale",
  "chip.cus_per_xcd",
  "chip.clock_mhz",
  "l2.size",
  "mall.size",
  "hbm.gb_per_s",
  "power.cap_w",
];

const KINDS = [
  { value: "list", text: "List" },
  { value: "step", text: "Even steps" },
  { value: "factor", text: "Multiples" },
];

/** A new range starts at the ends of the list. */
function withKind(axis: DraftAxis, kind: DraftAxis["kind"], key: Key | undefined): DraftAxis {
  const listed = axisValues({ ...axis, kind: "list" }) as (string | number)[];
  const [min, max] = [axis.min || `${listed[0] ?? ""}`, axis.max || `${listed.at(-1) ?? ""}`];
  const list = axis.list || (key ? suggestion(key) : "");
  return {
    ...axis,
    kind,
    list,
    min,
    max,
    by: kind === "factor" ? "2" : min === "0" ? typed(key?.usual || 1, key?.unit) : min,
  };
}

function Values({ axis, unit, change }: { axis: DraftAxis; unit: string; change: (axis: DraftAxis) => void }) {
  const part = (name: "list" | "min" | "max" | "by", label: string) => (
    <Text
      label={label}
      path={`space.${axis.key}`}
      class={name === "list" ? "spacer" : "short"}
      value={axis[name]}
      onInput={(text) => change({ ...axis, [name]: text })}
    />
  );
  const units = <span class="unit">{unit === "bytes" ? "" : spellUnit(unit)}</span>;
  if (axis.kind === "list")
    return (
      <>
        {part("list", "Values")} {units}
      </>
    );
  return (
    <>
      {part("min", "From")} to {part("max", "To")} {units}
      {axis.kind === "step" ? "in steps of" : "times"} {part("by", axis.kind === "step" ? "Step" : "Factor")}
    </>
  );
}

function AxisEntry({ draft: { axes }, edit, keys, index }: Editing & { keys: Key[]; index: number }) {
  const axis = axes[index]!;
  const [key, label] = [keys.find((each) => each.key === axis.key), labelOf(axis.key)];
  const change = (changed: DraftAxis) => edit({ axes: replaced(axes, index, changed) });
  const remove = () =>
    edit({ axes: without(axes, index).map((each) => (each.follows === axis.key ? { ...each, follows: "" } : each)) });
  const leaders = axes.filter((each, i) => each.key === axis.follows || (i < index && !each.follows));
  const pairings = [
    { value: "", text: "Varies on its own" },
    ...leaders.map((each) => ({ value: each.key, text: `Moves with ${labelOf(each.key)}` })),
  ];
  return (
    <div class="entry" role="group" aria-label={label}>
      <div class="row">
        <strong>{label}</strong>
        {label !== axis.key && <code class="muted">{axis.key}</code>}
        <span class="spacer" />
        {key && usualText(key) && <span class="tag">{usualText(key)}</span>}
        <Remove what={label} onClick={remove} />
      </div>
      <div class="row">
        {!key?.choices && (
          <Select
            label="Kind"
            value={axis.kind}
            options={KINDS}
            onChange={(kind) => change(withKind(axis, kind as DraftAxis["kind"], key))}
          />
        )}
        <Values axis={axis} unit={key?.unit ?? ""} change={change} />
        {leaders.length > 0 && !axes.some(({ follows }) => follows === axis.key) && (
          <Select
            label="Pairing"
            class="pairing"
            value={axis.follows}
            options={pairings}
            onChange={(follows) => change({ ...axis, follows })}
          />
        )}
      </div>
      <FieldError path={`space.${axis.key}`} />
      {key?.help && <small>{key.help}</small>}
    </div>
  );
}

export function Axes(props: Editing & { keys: Key[] }) {
  const { draft, edit, keys } = props;
  const free = keys.filter(({ key }) => !draft.axes.some((axis) => axis.key === key));
  const add = (name: string) =>
    edit({ axes: [...draft.axes, listAxis(name, suggestion(free.find(({ key }) => key === name)!))] });
  return (
    <>
      {draft.axes.map((axis, index) => (
        <AxisEntry key={axis.key} {...props} index={index} />
      ))}
      <FieldError path="space" />
      <FieldError path="together" />
      <div class="tags">
        {COMMON_KEYS.filter((name) => free.some(({ key }) => key === name)).map((name) => (
          <Add key={name} onClick={() => add(name)}>
            {labelOf(name)}
          </Add>
        ))}
        <Select
          label="Add an axis"
          class="adder"
          value=""
          options={[{ value: "", text: "Any other axis…" }, ...keyOptions(free)]}
          onChange={add}
        />
      </div>
    </>
  );
}
