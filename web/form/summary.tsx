// Beside the form: what the sweep would take, the button that starts it, and the same request as JSON and for curl.
import { useState } from "preact/hooks";
import { runJobs } from "../api/client";
import { startSweep } from "../api/start";
import type { DryRun, SweepFile } from "../api/types";
import { go } from "../shell/location";
import { inPageWords } from "../text/messages";
import { count, duration, plural } from "../text/numbers";
import { quoted } from "../text/shell";
import { Action } from "../ui/action";
import { Segments } from "../ui/choice";
import { Code } from "../ui/code";
import { Notice } from "../ui/notice";
import type { Faults } from "./file";
import { forgetDraft } from "./memory";

const LINE_LENGTH = 38;

/** What is short stays on one line. */
function pretty(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const isList = Array.isArray(value);
  const entries = Object.entries(value).filter(([, member]) => member !== undefined);
  const parts = entries.map(
    ([key, member]) => (isList ? "" : `${JSON.stringify(key)}: `) + pretty(member, `${indent}  `),
  );
  const isShort =
    indent &&
    (parts.join().length < LINE_LENGTH || (isList && entries.every(([, member]) => typeof member !== "object")));
  const inside = isShort ? parts.join(", ") : `\n${parts.map((part) => `${indent}  ${part}`).join(",\n")}\n${indent}`;
  return isList ? `[${inside}]` : `{${inside}}`;
}

const curl = (json: string) =>
  `curl -H "Authorization: Bearer $MFMASIM_TOKEN" \\\n  ${quoted(`${location.origin}/api/v1/sweeps`)} -d ${quoted(json)}`;

function Estimate({ dryRun, onTimed }: { dryRun: DryRun; onTimed: () => void }) {
  const { designs, designs_exact, space, jobs, stored_jobs, seconds, slots, workloads } = dryRun;
  const untimed = workloads.flatMap(({ cpu_seconds_each, job }) => (cpu_seconds_each === null && job ? [job] : []));
  const time = seconds === 0 ? "At once" : seconds === null ? "Unknown" : `≈ ${duration(seconds)}`;
  return (
    <>
      <dl class="figures" role="status">
        <div>
          <dt>Designs</dt>
          <dd>{designs_exact ? count(designs) : `≈ ${count(designs)}`}</dd>
        </div>
        <div>
          <dt>Time</dt>
          <dd>{time}</dd>
        </div>
      </dl>
      <small>
        {designs < space && `Of ${count(space)} in the space. `}
        {plural(jobs, "job")}
        {stored_jobs > 0 && `, ${count(stored_jobs)} already stored`}; {plural(slots, "worker slot")}.
      </small>
      {seconds === null && untimed.length > 0 && (
        <Action act={() => runJobs(untimed).then(onTimed)} busyText="Timing…">
          Run one job to estimate the time
        </Action>
      )}
      {dryRun.warnings.map((warning) => (
        <Notice kind="warning">{inPageWords(warning)}</Notice>
      ))}
    </>
  );
}

interface Props {
  file: SweepFile;
  dryRun?: DryRun;
  faults: Faults;
  onTimed: () => void;
}

function ToMend({ faults }: { faults: Faults }) {
  const fields = [...faults.keys()].filter(Boolean).length;
  function showFirst() {
    document.querySelector<HTMLElement>(".form [aria-invalid=true]")?.focus({ preventScroll: true });
    document.querySelector(".field-error")?.scrollIntoView({ block: "center" });
  }
  return (
    <>
      <Notice kind="error">{faults.get("")}</Notice>
      {fields > 0 && (
        <div class="notice error">
          <button class="link" onClick={showFirst}>
            {fields === 1 ? "A field needs" : `${fields} fields need`} mending.
          </button>
        </div>
      )}
    </>
  );
}

export function Summary({ file, dryRun, faults, onTimed }: Props) {
  const [form, setForm] = useState("JSON");
  async function start() {
    const { id } = await startSweep(file);
    forgetDraft();
    go(`/sweeps/${id}`);
  }
  return (
    <aside class="card stack summary" aria-label="Summary">
      {dryRun && !faults.size && <Estimate dryRun={dryRun} onTimed={onTimed} />}
      <ToMend faults={faults} />
      <Action class="primary" act={start} subject={pretty(file)} disabled={faults.size > 0} busyText="Starting…">
        Start the sweep
      </Action>
      <Segments label="The same request" value={form} options={["JSON", "curl"]} onChange={setForm} />
      <Code label={form} text={form === "JSON" ? pretty(file) : curl(pretty(file))} />
    </aside>
  );
}
