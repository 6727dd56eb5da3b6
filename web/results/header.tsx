// The head of a sweep's page: what it is, where it stands, and what can be done with it.
import { get, isUnderWay, loadServerModel, post, request, resultsPath } from "../api/client";
import type { Definition, Sweep, User } from "../api/types";
import { useLoad } from "../api/use-load";
import { NoWorkers } from "../start/queue";
import { inPageWords } from "../text/messages";
import { gpuName } from "../text/names";
import { plural, when } from "../text/numbers";
import { Action } from "../ui/action";
import { Icon } from "../ui/icon";
import { Notice } from "../ui/notice";
import { ProgressBar, progressText, State } from "../ui/progress";
import { saveFile } from "../ui/save";
import { isUpload, Sharing } from "../ui/sharing";
import { canRetry, isOutOfHours, Paused } from "./paused";

function subject({ workloads, gpu, set, space, sampler }: Definition) {
  const pairs = (settings: object) =>
    Object.entries(settings)
      .map(([key, value]) => `${key} ${value}`)
      .join(", ");
  const [{ label = "", params = {} } = {}] = workloads;
  const what =
    workloads.length === 1 && pairs(params)
      ? `${label} (${pairs(params)})`
      : workloads.map((each) => each.label).join(", ");
  const changes = pairs({ ...gpu.set, ...set });
  const where = (space.gpu ?? [gpu.base]).map(String).map(gpuName).join(", ");
  return `${what} on ${where}${changes && ` with ${changes}`} · ${sampler}`;
}

/** The feed does not count them, so they are asked for at the end. */
function Dropped({ sweep: { id } }: { sweep: Sweep }) {
  const dropped = useLoad((signal) => get<Sweep>(`/sweeps/${id}`, signal), `${id}`).value?.dropped;
  const part = (designs = 0, why: string) => designs > 0 && ` · ${plural(designs, "design")} ${why}`;
  return (
    <>
      {part(dropped?.constraints, "kept out by constraints")}
      {part(dropped?.solve, "with no solution")}
    </>
  );
}

function Steering({ sweep }: { sweep: Sweep }) {
  const { id, state } = sweep;
  const offered = {
    Pause: isUnderWay(sweep),
    Resume: state === "paused" && !isOutOfHours(sweep),
    Cancel: state !== "done",
    Retry: canRetry(sweep) && !isOutOfHours(sweep),
  };
  return Object.entries(offered).map(
    ([verb, isOffered]) =>
      isOffered && (
        <Action key={verb} act={() => post(`/sweeps/${id}/${verb.toLowerCase()}`)} subject={state}>
          {verb}
        </Action>
      ),
  );
}

async function exportCsv(id: number) {
  saveFile(await (await request(resultsPath(id, { format: "csv" }))).blob(), `sweep-${id}.csv`);
}

export function SweepHeader({ sweep, user }: { sweep: Sweep; user: User }) {
  const { id, state, counts, model_version } = sweep;
  const serverModel = useLoad(loadServerModel, "").value ?? model_version;
  const isPrivate = sweep.private.length > 0;
  const maySteer = user.role === "admin" || user.name === sweep.owner;
  const uploads = sweep.definition.workloads.map(({ workload }) => workload).filter(isUpload);
  const outdated =
    serverModel !== model_version &&
    state === "done" &&
    `These results are from model ${model_version}, and the server now runs ${serverModel}.${isPrivate ? "" : " Clone the sweep to run it again."}`;
  return (
    <>
      <div class="page-head">
        <div>
          <h1>
            <span class="name">{sweep.name}</span> <State sweep={sweep} />
          </h1>
          <p class="muted">
            {subject(sweep.definition)} · {progressText(sweep)}
            {state === "done" && <Dropped sweep={sweep} />} · {sweep.owner}, {when(sweep.created)}
            {isPrivate && ` · code and data of ${sweep.private.join(", ")} are private`}
          </p>
        </div>
        <div class="row">
          {maySteer && <Steering sweep={sweep} />}
          {!isPrivate && (
            <a class="button" href={`/sweeps/new?clone=${id}`}>
              Clone
            </a>
          )}
          <Action act={() => exportCsv(id)} disabled={counts.done + counts.failed === 0}>
            <Icon name="download" /> Export CSV
          </Action>
        </div>
      </div>
      {state !== "done" && <ProgressBar sweep={sweep} />}
      {maySteer && uploads.length > 0 && <Sharing ids={uploads} />}
      {isUnderWay(sweep) && <NoWorkers />}
      <Paused sweep={sweep} user={user} />
      {[outdated, ...sweep.warnings.map(inPageWords)].map((warning) => (
        <Notice kind="warning">{warning}</Notice>
      ))}
      <Notice kind="error">{sweep.error && inPageWords(sweep.error)}</Notice>
    </>
  );
}
