// The errors by GPU, by group and by program, and those of area. Held-out figures come first.
import { format } from "d3-format";
import type { ComponentChildren } from "preact";
import type { Accuracy, CaseGroup, Errors, Gpu } from "../api/types";
import { gpuName } from "../text/names";
import { count, MISSING } from "../text/numbers";
import { errorsOf, errorUnit, groupsIn, isPending, ofGpu, powerCases, type Scope } from "./figures";
import { errorText } from "./headline";
import { RunCases } from "./running";

function Table({ title, head, children }: { title: string; head: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="card stack accuracy" aria-label={title}>
      <h2>{title}</h2>
      <div class="scrolls-across">
        <table class="list plain">
          <thead>
            <tr>{head}</tr>
          </thead>
          <tbody>{children}</tbody>
        </table>
      </div>
    </section>
  );
}

const numbers = (...headings: string[]) => headings.map((heading) => <th class="number">{heading}</th>);
const ERROR_HEADINGS = ["Held out: mean", "Worst", "Cases", "Fitted: mean", "Worst", "Cases"];

const errorCells = (subsets: (Errors | undefined)[], unit?: string) =>
  subsets.map((errors) => (
    <>
      <td class="number strong">{errorText(errors?.mean_error_percent, unit)}</td>
      <td class="number">{errorText(errors?.worst_error_percent, unit)}</td>
      <td class="number muted">{errors?.count ? count(errors.count) : MISSING}</td>
    </>
  ));

export function ByGpu({ comparison, presets, linkTo }: Scope & { presets: Gpu[]; linkTo: (gpu: string) => string }) {
  return (
    <Table title="By GPU" head={[<th>GPU</th>, numbers(...ERROR_HEADINGS, "Power", "Area", "Expect in time")]}>
      {presets.map(({ name: gpu, trust }) => {
        const standing = comparison.gpus.find(({ name }) => name === gpu);
        return (
          <tr>
            <td>
              <a href={linkTo(gpu)}>{gpuName(gpu)}</a>
            </td>
            {errorCells([standing?.held_out, standing?.fitted])}
            {[powerCases({ comparison, gpu }), ofGpu(comparison.dies, gpu)].map((compared) => (
              <td class="number strong">{errorText(errorsOf(compared).mean_error_percent)}</td>
            ))}
            <td class="number" title={trust.measured}>
              {trust.error_percent}%
            </td>
          </tr>
        );
      })}
    </Table>
  );
}

const missesOnlyHeldOut = ({ meets_target, held_out, target_percent }: CaseGroup) =>
  meets_target && (held_out.mean_error_percent ?? 0) > (target_percent || Infinity);

/** A target is for all of a group's cases. */
function Verdict({ group, isWhole }: { group: CaseGroup; isWhole: boolean }) {
  const pending = group.cases.filter(isPending).length;
  if (pending) return <span class="muted">{count(pending)} to run </span>;
  if (!isWhole) return null;
  if (missesOnlyHeldOut(group)) return <span class="state paused">partly</span>;
  return <span class={`state ${group.meets_target ? "done" : "paused"}`}>{group.meets_target ? "met" : "missed"}</span>;
}

export function ByGroup({ onChange, ...scope }: Scope & { onChange: () => void }) {
  const groups = groupsIn(scope);
  return groups.length ? (
    <Table title="By what is measured" head={[<th>Group</th>, numbers(...ERROR_HEADINGS), <th>Target</th>, <th />]}>
      {groups.map((group) => (
        <tr key={group.name}>
          <td>{group.title}</td>
          {errorCells(
            [true, false].map((heldOut) => errorsOf(group.cases.filter(({ held_out }) => held_out === heldOut))),
            errorUnit(group.in_points),
          )}
          <td class="muted">
            {group.target}
            {!scope.gpu && missesOnlyHeldOut(group) && ": met by all cases together, not by the held-out ones"}
          </td>
          <td class="number">
            <Verdict group={group} isWhole={!scope.gpu} />
            <RunCases class="quiet" text="Run" label={`Run: ${group.title}`} cases={group.cases} onChange={onChange} />
          </td>
        </tr>
      ))}
    </Table>
  ) : null;
}

export function ByProgram({ programs }: Pick<Accuracy, "programs">) {
  const compared = programs.filter(({ held_out, fitted }) => held_out.count + fitted.count);
  return compared.length ? (
    <Table title="By program" head={[<th>Program</th>, numbers(...ERROR_HEADINGS)]}>
      {compared.map(({ name, held_out, fitted }) => (
        <tr>
          <td>{name}</td>
          {errorCells([held_out, fitted])}
        </tr>
      ))}
    </Table>
  ) : null;
}

export function Areas({ comparison, gpu }: Scope) {
  const dies = ofGpu(comparison.dies, gpu);
  const head = [<th>GPU</th>, numbers("Reported (mm²)", "Model (mm²)", "Error"), <th />, <th>Source</th>];
  return dies.length ? (
    <Table title="Area" head={head}>
      {dies.map((die) => (
        <tr>
          <td>{gpuName(die.gpu)}</td>
          <td class="number">{count(die.measured)}</td>
          <td class="number">{count(Math.round(die.simulated!))}</td>
          <td class="number strong">{format("+.1f")(die.error_percent!)}%</td>
          <td class="number">{die.held_out ? "Not fitted" : "Fitted"}</td>
          <td class="muted">{die.source}</td>
        </tr>
      ))}
    </Table>
  ) : null;
}
