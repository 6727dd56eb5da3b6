// Configuration keys that are no axis: those set in every design, and those solved for in each.
import { gpuName, labelOf } from "../text/names";
import { typed } from "../text/numbers";
import { setting } from "../text/units";
import { Adder } from "../ui/choice";
import { type Editing, replaced, without } from "./draft";
import { FieldError, Remove, Text } from "./fields";
import { type Key, keyOptions, usualText } from "./keys";

const WORDS = {
  set: { add: "Set a key in every design…", verb: "is" },
  solve: { add: "Solve for a key, as for equal area…", verb: "is the largest with" },
};

export const SAME_AREA = "area_mm2 <= baseline.area_mm2";

/** A cloned file's changes to its preset. They go on to whichever GPU is chosen, so they are in sight. */
export function GpuChanges({ draft: { gpu, kept }, edit, keys }: Editing & { keys: Key[] }) {
  const changes = Object.entries(kept.gpuSet);
  const remove = (i: number) => edit({ kept: { ...kept, gpuSet: Object.fromEntries(without(changes, i)) } });
  return changes.length ? (
    <div class="row" role="group" aria-label="Changes to the GPU">
      <small>The baseline and every design start from the {gpuName(gpu)} with</small>
      {changes.map(([key, value], i) => (
        <span key={key}>
          <span class="tag">
            {labelOf(key)} <b>{setting(value, keys.find((each) => each.key === key)?.unit)}</b>
          </span>
          <Remove what={`the baseline's ${labelOf(key)}`} onClick={() => remove(i)} />
        </span>
      ))}
    </div>
  ) : null;
}

export function Settings({ draft, edit, keys, part }: Editing & { keys: Key[]; part: "set" | "solve" }) {
  const pairs = draft[part];
  const taken = [...pairs, ...draft.axes].map(({ key }) => key);
  const free = keys.filter(({ key, choices }) => !taken.includes(key) && (part === "set" || !choices));
  const find = (name: string) => keys.find(({ key }) => key === name);
  const firstText = (key: Key) => (part === "set" ? typed(key.usual!, key.unit) : SAME_AREA);
  const add = (key: string) => edit({ [part]: [...pairs, { key, text: firstText(find(key)!) }] });
  return (
    <>
      {pairs.map(({ key, text }, i) => (
        <div key={key}>
          <div class="row" title={find(key)?.help}>
            <strong>{labelOf(key)}</strong> {WORDS[part].verb}
            <Text
              label={labelOf(key)}
              class="spacer"
              path={`${part}.${key}`}
              value={text}
              onInput={(text) => edit({ [part]: replaced(pairs, i, { key, text }) })}
            />
            {find(key) && <span class="tag">{usualText(find(key)!)}</span>}
            <Remove what={labelOf(key)} onClick={() => edit({ [part]: without(pairs, i) })} />
          </div>
          <FieldError path={`${part}.${key}`} />
        </div>
      ))}
      <FieldError path={part} />
      <Adder label={WORDS[part].add} prompt={WORDS[part].add} options={keyOptions(free)} onChange={add} />
    </>
  );
}
