// What both pages show of a sweep's progress, and of trouble with the server.
import { useEffect } from "preact/hooks";
import { ApiError, type SweepSummary } from "./api";
import { count, duration } from "./format";

const FINISHED = ["done", "failed", "cancelled"] as const;

export function StateBadge({ sweep }: { sweep: SweepSummary }) {
  const { state, counts } = sweep;
  const shown = state !== "done" ? state : counts.cancelled ? "cancelled" : counts.done ? "done" : "failed";
  return <span class={`badge ${shown}`}>{shown}</span>;
}

export function Progress({ sweep }: { sweep: SweepSummary }) {
  const { counts, jobs, seconds_left } = sweep;
  const parts = [
    `${count(counts.done + counts.failed)} of ${count(jobs)} ${jobs === 1 ? "job" : "jobs"}`,
    counts.failed && `${count(counts.failed)} failed`,
    counts.cancelled && `${count(counts.cancelled)} cancelled`,
    seconds_left && `${duration(seconds_left)} left`,
  ];
  return (
    <div class="progress">
      <div class="bar" aria-hidden="true">
        {FINISHED.map((state) => (
          <span key={state} class={state} style={{ width: `${(100 * counts[state]) / jobs}%` }} />
        ))}
      </div>
      <span>{parts.filter(Boolean).join(" · ")}</span>
    </div>
  );
}

export function Trouble({ error, onRefused }: { error?: Error; onRefused: () => void }) {
  const refused = error instanceof ApiError && error.status === 401;
  useEffect(() => {
    if (refused) onRefused();
  }, [refused]);
  if (!error || refused) return null;
  return (
    <p class="notice" role="alert">
      {error instanceof ApiError ? error.message : "The server is not answering. Trying again…"}
    </p>
  );
}
