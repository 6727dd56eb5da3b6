// Runs a design again as a job with one analysis, and shows that job's progress or failure until there is a result.
import type { ComponentChildren } from "preact";
import { isFinished, post } from "../api/client";
import type { Job, JobRequest, Result } from "../api/types";
import { type Done, requestOf } from "../design/load";
import { NoWorkers } from "../start/queue";
import { lowered, partName } from "../text/names";
import { duration } from "../text/numbers";
import { Action } from "../ui/action";
import { Notice } from "../ui/notice";
import { useJob } from "./job";

function Waiting({ job, seconds, work }: { job: Job; seconds: number; work: string }) {
  return (
    <>
      <NoWorkers />
      <div class="card empty waiting">
        <h2 role="status">{job.state === "queued" ? "Waiting for a worker" : work}</h2>
        <div class="progress endless" role="progressbar" aria-label={work}>
          <span />
        </div>
        <p class="muted">
          You have waited {duration(seconds)}. Job {job.id} goes on if you leave, and its result is kept.
        </p>
        <Action act={() => post(`/jobs/${job.id}/cancel`)}>Cancel</Action>
      </div>
    </>
  );
}

function mismatch(design: Result, rerun: Result) {
  if (rerun.model_version !== design.model_version)
    return `These figures are from model ${rerun.model_version}, which the server runs now. The overview's are from ${design.model_version}.`;
  const [own, overview] = [rerun, design].map(({ bottleneck }) => lowered(partName(bottleneck)));
  return (
    own !== overview &&
    `In ${rerun.mode} mode the bottleneck is ${own}. The overview, in ${design.mode} mode, has ${overview}.`
  );
}

type Analyses = Required<Pick<Result, NonNullable<JobRequest["analyses"]>[number]>>;

interface Props<Name extends keyof Analyses> {
  design: Done;
  name: Name;
  /** What the job does meanwhile. */
  work: string;
  children: (analysis: Analyses[Name], result: Result, job: number) => ComponentChildren;
}

export function Analysis<Name extends keyof Analyses>({ design, name, work, children }: Props<Name>) {
  const { job, seconds = 0, error, retry } = useJob({ ...requestOf(design), analyses: [name] }, design.job.id);
  if (job?.result)
    return (
      <>
        <Notice kind="warning">{mismatch(design.result, job.result)}</Notice>
        {children((job.result as Result & Analyses)[name], job.result, job.id)}
      </>
    );
  if (job && !isFinished(job)) return <Waiting job={job} seconds={seconds} work={work} />;
  if (!job && !error) return <p class="loading">Loading…</p>;
  const reason = error ?? job?.error;
  return (
    <div class="card empty waiting" role="alert">
      <h2>{reason ? "The analysis failed" : "The analysis was cancelled"}</h2>
      {reason && <p class="muted">{reason}</p>}
      <Action act={retry}>Try again</Action>
    </div>
  );
}
