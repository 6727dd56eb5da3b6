// The form's axes: what varies from design to design, as a list or a range.
import { useContext } from "preact/hooks";
import type { Value } from "../api/types";
import { labelOf } from "../text/names";
import { plural, typed } from "../text/numbers";
import { readList } from "../text/read/list";
import { attempt, Unreadable } from "../text/read/number";
import { splitLimits } from "../text/read/range";
import { setting, spellUnit } from "../text/units";
import { Adder, Select } from "../ui/choice";
import { type DraftAxis, type Editing, listAxis, replaced, withoutAxis } from "./draft";
import { Add, Faulted, FieldError, Remove, Text } from "./fields";
import { BEST, expectedOf, isParam, type Key, keyOptions, suggestion, usualText } from "./keys";
import { readAxis } from "./values";

const VALUES_SHOWN = 8;

const COMMON_KEYS = [
  "param.tp",
  "param.batch",
  "param.type",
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

/** The ends of a list, or of a range that was typed in its place. */
function endsOf(list: string, key: Key | undefined) {
  const values = attempt(() => readList(list, expectedOf(key)));
  if (!(values instanceof Unreadable)) return [values[0], values.at(-1)].map((end) => typed(end ?? "", key?.unit));
  const { low, high } = splitLimits(list) ?? {};
  return [low?.text, high?.text];
}

/** A new range starts at the ends of the list. */
function withKind(axis: DraftAxis, kind: DraftAxis["kind"], key: Key | undefined): DraftAxis {
  const [first = "", last = ""] = endsOf(axis.list, key);
  const [min, max] = [axis.min || first, axis.max || last];
  const list = axis.list || (key ? suggestion(key) : "");
  const step = axis.step || (min === "0" ? typed(key?.usual || 1, key?.unit) : min);
  return { ...axis, kind, list, min, max, step, factor: axis.factor || "2" };
}

/** How the text was read, for the user to check. */
function Reading({ axis, known }: { axis: DraftAxis; known?: Key }) {
  const values = attempt(() => readAxis(axis, known));
  if (useContext(Faulted).has(`space.${axis.key}`) || values instanceof Unreadable) return null;
  const show = (value: Value) => setting(value, known?.choices ? "" : known?.unit);
  if (!Array.isArray(values)) {
    const stride = values.step === undefined ? `times ${values.factor}` : `in steps of ${show(values.step)}`;
    return <output>{`From ${show(values.min)} to ${show(values.max)}, ${stride}`}</output>;
  }
  const shown = [...values.slice(0, VALUES_SHOWN).map(show), ...(values.length > VALUES_SHOWN ? ["…"] : [])];
  return <output>{`${plural(values.length, "value")}: ${shown.join(" · ")}`}</output>;
}

function helpOf({ key, help, choices }: Key) {
  const best = isParam(key) ? `, or ${BEST} for the quickest on each design` : "";
  return choices ? `${help} It takes ${choices.join(", ")}${best}.` : help;
}

function Values({ axis, unit, change }: { axis: DraftAxis; unit: string; change: (axis: DraftAxis) => void }) {
  const part = (name: "list" | "min" | "max" | "step" | "factor", label: string) => (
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
      {axis.kind === "step" ? "in steps of" : "times"} {part(axis.kind, axis.kind === "step" ? "Step" : "Factor")}
    </>
  );
}

function AxisEntry({ draft: { axes }, edit, keys, index }: Editing & { keys: Key[]; index: number }) {
  const axis = axes[index]!;
  const [key, label] = [keys.find((each) => each.key === axis.key), labelOf(axis.key)];
  const change = (changed: DraftAxis) => edit({ axes: replaced(axes, index, changed) });
  const remove = () => edit({ axes: withoutAxis(axes, axis.key) });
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
      <Reading axis={axis} known={key} />
      {key && helpOf(key) && <small>{helpOf(key)}</small>}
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
        <Adder label="Add an axis" prompt="Any other axis…" options={keyOptions(free)} onChange={add} />
      </div>
    </>
  );
}
