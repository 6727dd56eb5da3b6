// The form for a new sweep. The server checks the file as it is typed.
import { useLayoutEffect, useState } from "preact/hooks";
import { get, getAll } from "../api/client";
import type { Gpu, Param, Sweep, SweepFile, Workload } from "../api/types";
import { useLoad } from "../api/use-load";
import { restate, useLocation, useTitle } from "../shell/location";
import { gpuName } from "../text/names";
import { Select } from "../ui/choice";
import { Notice, Pending } from "../ui/notice";
import { Axes } from "./axes";
import { check } from "./check";
import type { Draft } from "./draft";
import { DropZone } from "./drop";
import { Faulted, FieldError, Labelled, Step, Text } from "./fields";
import { toFile } from "./file";
import { axisKeys, type Catalog, configKeys } from "./keys";
import { formLink } from "./link";
import { FIRST_FILE, firstDraft, forgetDraft, hasFirstAxes, rememberDraft } from "./memory";
import { Constraints, Objectives, objectivesFor, Sampler } from "./objectives";
import { GpuChanges, Settings } from "./settings";
import { Summary } from "./summary";
import { withUpload, Workloads } from "./workloads";

async function loadStart(clone: string | null, signal: AbortSignal) {
  const [gpus, params, workloads, cloned] = await Promise.all([
    getAll<Gpu>("/gpus", signal),
    getAll<Param>("/params", signal),
    getAll<Workload>("/workloads", signal),
    clone === null ? null : get<Sweep>(`/sweeps/${encodeURIComponent(clone)}`, signal),
  ]);
  return { catalog: { gpus, params, workloads }, cloned: cloned?.definition };
}

function Form({ catalog: known, cloned }: { catalog: Catalog; cloned?: SweepFile }) {
  const [first] = useState(() => firstDraft(known, cloned));
  const [draft, setDraft] = useState(first);
  const [uploads, setUploads] = useState<Workload[]>([]);
  const [timings, setTimings] = useState(0);
  const catalog = {
    ...known,
    workloads: [...new Map([...known.workloads, ...uploads].map((each) => [each.id, each])).values()],
  };
  const { file, faults: unread } = toFile(draft, catalog);
  const link = formLink(file);
  const checked = useLoad((signal) => check(draft, catalog, signal), JSON.stringify(draft), timings);
  const faults = new Map([...(checked.value?.faults ?? []), ...unread]);
  useLayoutEffect(() => restate(link), [link]);
  useLayoutEffect(() => void (draft !== first && rememberDraft(draft)), [draft]);

  const edit = (change: Partial<Draft>, among: Catalog = catalog) =>
    setDraft((last) => ({
      ...last,
      objectives: objectivesFor(among, last, change.workloads ?? last.workloads),
      ...change,
    }));
  function addUpload(upload: Workload) {
    const among = { ...catalog, workloads: [...catalog.workloads, upload] };
    setUploads((last) => [...last, upload]);
    const workloads = withUpload(draft, among, upload);
    const isLoneModel = workloads.length === 1 && upload.params.model;
    edit({ workloads, axes: isLoneModel && hasFirstAxes(draft) ? [] : draft.axes }, among);
  }
  const editing = { draft, edit };
  const gpus = catalog.gpus.map(({ name }) => ({ value: name, text: gpuName(name) }));
  const keys = configKeys(catalog, draft);
  return (
    <Faulted.Provider value={faults}>
      <div class="with-side form">
        <div class="stack">
          <Step title="What to run" help="Every design runs every workload.">
            <div class="row naming">
              <Labelled label="Name">
                <Text
                  label="Name"
                  path="name"
                  placeholder="The question that this sweep asks"
                  value={draft.name}
                  onInput={(name) => edit({ name })}
                />
              </Labelled>
              <Labelled label="GPU">
                <Select label="GPU" value={draft.gpu} options={gpus} onChange={(gpu) => edit({ gpu })} />
              </Labelled>
            </div>
            <FieldError path="name" />
            <GpuChanges {...editing} keys={keys} />
            <FieldError path="gpu" />
            <Workloads {...editing} catalog={catalog} />
            <DropZone onUploaded={addUpload} />
          </Step>
          <Step title="What to vary" help="A design takes one value from each axis.">
            <Axes {...editing} keys={axisKeys(catalog, draft)} />
            <hr />
            <Settings {...editing} keys={keys} part="set" />
            <Settings {...editing} keys={keys} part="solve" />
          </Step>
          <Step title="What to look for" help="Objectives and constraints decide which designs make the Pareto front.">
            <Objectives {...editing} catalog={catalog} />
            <hr />
            <Constraints {...editing} />
          </Step>
          <Step title="Which designs to run" help="A space too large for a grid can be sampled or searched.">
            <Sampler {...editing} />
          </Step>
          <Notice kind="error">{checked.error}</Notice>
        </div>
        <Summary
          file={file}
          dryRun={checked.value?.dryRun}
          faults={faults}
          onTimed={() => setTimings((last) => last + 1)}
        />
      </div>
    </Faulted.Provider>
  );
}

export function FormPage() {
  useTitle("New sweep");
  const clone = useLocation().searchParams.get("clone");
  const { value, error } = useLoad((signal) => loadStart(clone, signal), "catalog");
  if (!value) return <Pending error={error} />;
  return (
    <>
      <div class="page-head">
        <h1>New sweep</h1>
        <a class="button quiet" href={formLink(FIRST_FILE)} onClick={forgetDraft}>
          Start over
        </a>
      </div>
      <Form {...value} />
    </>
  );
}
