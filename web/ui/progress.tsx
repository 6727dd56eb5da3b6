// Where a sweep stands: its state in a word, and its jobs as a bar.
import type { SweepSummary } from "../api/types";
import { count, duration, plural } from "../text/numbers";

function stateOf({ state, counts }: SweepSummary) {
  if (state !== "done") return state;
  return counts.cancelled ? "cancelled" : counts.failed && !counts.done ? "failed" : "done";
}

export function State({ sweep }: { sweep: SweepSummary }) {
  return <span class={`state ${stateOf(sweep)}`}>{stateOf(sweep)}</span>;
}

export function progressText({ state, jobs, counts, seconds_left }: SweepSummary) {
  const parts = [
    `${count(counts.done + counts.failed)} of ${plural(jobs, "job")}`,
    counts.failed > 0 && `${count(counts.failed)} failed`,
    counts.cancelled > 0 && `${count(counts.cancelled)} cancelled`,
    state === "running" && seconds_left !== null && `${duration(seconds_left)} left`,
  ];
  return parts.filter(Boolean).join(" · ");
}

export function ProgressBar({ sweep }: { sweep: SweepSummary }) {
  const { jobs, counts } = sweep;
  return (
    <div
      class="progress"
      role="progressbar"
      aria-label="Jobs"
      aria-valuemax={jobs}
      aria-valuenow={counts.done + counts.failed}
    >
      {(["done", "failed", "running"] as const).map((state) => (
        <span class={state} style={{ width: `${(100 * counts[state]) / Math.max(jobs, 1)}%` }} />
      ))}
    </div>
  );
}
