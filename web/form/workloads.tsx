// The form's workloads: built-ins or uploads, each with its parameters.
import { useContext, useState } from "preact/hooks";
import { hasRule } from "../api/params";
import type { Workload, WorkloadParam } from "../api/types";
import { typed } from "../text/numbers";
import { Adder, Select } from "../ui/choice";
import { Notice } from "../ui/notice";
import { Sharing } from "../ui/sharing";
import { type Draft, type DraftWorkload, type Editing, replaced, without } from "./draft";
import { Faulted, FieldError, Labelled, Remove, Text } from "./fields";
import { BEST, type Catalog, findWorkload, isParam, paramName } from "./keys";
import { FIRST_WORKLOAD } from "./memory";

const newEntry = (workload: string): DraftWorkload => ({ workload, label: "", weight: "", params: {} });

/** Each workload's parameters are its own, and come back with it. */
function changedTo(entry: DraftWorkload, from: Workload | undefined, workload: string, { axes }: Draft): DraftWorkload {
  const former = { ...entry.former, [from?.id ?? entry.workload]: entry.params };
  const params = axes.flatMap(({ key }) => (isParam(key) && from?.params[paramName(key)] ? [paramName(key)] : []));
  return { ...entry, workload, params: former[workload] ?? {}, former, carried: from && { params, from: from.name } };
}

/** Parameters of one name may mean different things in two workloads. */
function Carried({
  entry: { carried },
  workload,
  axes,
}: {
  entry: DraftWorkload;
  workload: Workload;
  axes: Draft["axes"];
}) {
  const kept = carried?.params.filter(
    (name) => workload.params[name] && axes.some(({ key }) => key === `param.${name}`),
  );
  return (
    <Notice kind="warning">
      {kept
        ?.map(
          (name) =>
            `The axis ${name} is kept from ${carried!.from}, and now sets ${workload.name}'s ${name}. Check its values.`,
        )
        .join(" ")}
    </Notice>
  );
}

const isUntouched = ({ label, weight, params }: DraftWorkload) =>
  ![label, weight, ...Object.values(params)].some(Boolean);

/** An upload replaces its own earlier version, or a lone default: the form's first workload, or for a model `llm`'s. */
export function withUpload({ workloads, axes }: Draft, catalog: Catalog, upload: Workload): DraftWorkload[] {
  const isEarlier = ({ workload }: DraftWorkload) => {
    const known = findWorkload(catalog, workload);
    return known?.builtin === false && known.name === upload.name;
  };
  if (workloads.some(isEarlier))
    return workloads.map((entry) => (isEarlier(entry) ? { ...entry, workload: upload.id } : entry));
  const lone = workloads.length === 1 ? workloads[0] : undefined;
  if (lone?.workload === "llm" && !lone.params.model && upload.params.model) return [{ ...lone, workload: upload.id }];
  if (lone?.workload === FIRST_WORKLOAD && isUntouched(lone) && !axes.some(({ key }) => isParam(key)))
    return [newEntry(upload.id)];
  return [...workloads, newEntry(upload.id)];
}

function workloadOptions({ workloads }: Catalog) {
  const isRepeated = (name: string) => workloads.filter((other) => other.name === name).length > 1;
  return workloads.map(({ id, name, builtin }) => ({
    value: id,
    text: !builtin && isRepeated(name) ? `${name} (${id.slice(7, 15)})` : name,
    group: builtin ? "Built in" : "Uploaded",
  }));
}

interface ParamProps {
  name: string;
  param: WorkloadParam;
  path: string;
  value: string;
  isAxis: boolean;
  onInput: (text: string) => void;
  onFocus: () => void;
}

function ParamField({ name, param, isAxis, onFocus, ...field }: ParamProps) {
  const isAtFault = useContext(Faulted).has(field.path);
  const usual = typed(param.default, param.unit);
  const isFormula = hasRule(param) && /\W/.test(usual);
  const listed = param.choices ? [...param.choices.map(String), BEST] : [];
  const blank = { value: "", text: listed.includes(usual) ? usual : "automatic" };
  const choices = new Set([...listed.filter((choice) => choice !== usual), field.value].filter(Boolean));
  return (
    <Labelled
      label={param.unit && param.unit !== name ? `${name} (${param.unit})` : name}
      help={param.help}
      onFocus={onFocus}
    >
      {isAxis && !isAtFault ? (
        <input disabled value="an axis" />
      ) : param.choices ? (
        <Select label={name} value={field.value} options={[blank, ...choices]} onChange={field.onInput} />
      ) : (
        <Text
          {...field}
          label={name}
          placeholder={isFormula ? "automatic" : usual}
          class={usual.startsWith("v_") ? "long" : ""}
        />
      )}
    </Labelled>
  );
}

function WorkloadEntry({ draft, edit, catalog, index }: Editing & { catalog: Catalog; index: number }) {
  const entry = draft.workloads[index]!;
  const [workload, path] = [findWorkload(catalog, entry.workload), `workloads[${index}]`];
  const change = (part: Partial<DraftWorkload>) =>
    edit({ workloads: replaced(draft.workloads, index, { ...entry, ...part }) });
  const params = Object.entries(workload?.params ?? {});
  const [focused, setFocused] = useState("");
  const help = workload?.params[focused]?.help;
  return (
    <div class="entry" role="group" aria-label={`Workload ${index + 1}`}>
      <div class="row">
        <Select
          label="Workload"
          value={workload?.id ?? ""}
          options={workloadOptions(catalog)}
          onChange={(id) => change(changedTo(entry, workload, id, draft))}
        />
        <small class="spacer">{workload?.description}</small>
        {draft.workloads.length > 1 && (
          <Remove what={`workload ${index + 1}`} onClick={() => edit({ workloads: without(draft.workloads, index) })} />
        )}
      </div>
      <div class="params">
        {params.map(([name, param]) => (
          <ParamField
            key={name}
            {...{ name, param }}
            path={`${path}.params.${name}`}
            onFocus={() => setFocused(name)}
            value={entry.params[name] ?? ""}
            isAxis={draft.axes.some(({ key }) => key === `param.${name}`)}
            onInput={(text) => change({ params: { ...entry.params, [name]: text } })}
          />
        ))}
        {(draft.workloads.length > 1 || entry.label || entry.weight) && (
          <>
            <Labelled label="Label" help="Its name in results and expressions.">
              <Text
                label="Label"
                path={`${path}.label`}
                value={entry.label}
                placeholder={workload?.name}
                onInput={(label) => change({ label })}
              />
            </Labelled>
            <Labelled label="Weight" help="Its weight in the objectives.">
              <Text
                label="Weight"
                path={`${path}.weight`}
                value={entry.weight}
                placeholder="1"
                onInput={(weight) => change({ weight })}
              />
            </Labelled>
          </>
        )}
      </div>
      {help && <small>{`${focused}: ${help}`}</small>}
      {Object.values(entry.params).includes(BEST) && <small>With best, each design runs its quickest choice.</small>}
      {workload && <Carried entry={entry} workload={workload} axes={draft.axes} />}
      <FieldError path={path} />
      {Object.keys(entry.params).map((name) => (
        <FieldError path={`${path}.params.${name}`} label={name} />
      ))}
      <FieldError path={`${path}.label`} label="Label" />
      <FieldError path={`${path}.weight`} label="Weight" />
      {workload?.builtin === false && <Sharing ids={[workload.id]} />}
    </div>
  );
}

export function Workloads(props: Editing & { catalog: Catalog }) {
  const { draft, edit, catalog } = props;
  const add = (id: string) => edit({ workloads: [...draft.workloads, newEntry(id)] });
  return (
    <>
      {draft.workloads.map((_, index) => (
        <WorkloadEntry {...props} index={index} />
      ))}
      <FieldError path="workloads" />
      <Adder label="Add a workload" prompt="Add a workload…" options={workloadOptions(catalog)} onChange={add} />
    </>
  );
}
