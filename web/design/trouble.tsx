// What to know before a design's figures, on every view: that it has not finished or has failed, and its warnings.
import { isFinished } from "../api/client";
import { NoWorkers } from "../start/queue";
import { Empty, Notice } from "../ui/notice";
import type { Design } from "./load";

export function Trouble({ design: { job, name, siblings }, named }: { design: Design; named: boolean }) {
  if (!isFinished(job))
    return (
      <>
        <NoWorkers />
        <Empty title={`${name} is ${job.state}`}>Its result will appear here.</Empty>
      </>
    );
  return (
    <>
      <Notice kind="error">
        {!job.result && (job.error ? `${name} failed: ${job.error}` : `${name} was cancelled.`)}
      </Notice>
      {siblings
        .filter((row) => row.state === "failed" && row.job !== job.id)
        .map((row) => (
          <Notice kind="error">
            {name} failed on <a href={`/jobs/${row.job}`}>{row.workload}</a>: {row.error}
          </Notice>
        ))}
      {job.result?.warnings.map((warning) => (
        <Notice kind="warning">{named ? `${name}: ${warning}` : warning}</Notice>
      ))}
    </>
  );
}
