// The four errors that say how far to trust a figure. That of held-out programs comes first.
import type { Case, Errors } from "../api/types";
import { count, MISSING, plural } from "../text/numbers";
import { casesIn, errorsOf, isPending, ofGpu, powerCases, type Scope } from "./figures";

export const errorText = (percent: number | undefined, unit = "%") =>
  percent === undefined ? MISSING : percent.toFixed(1) + unit;

function basis({ count: done, worst_error_percent }: Errors, pending: number) {
  if (!done) return pending ? "Not run on this model yet" : "Nothing to compare with";
  return `${plural(done, "case")}, at worst ${errorText(worst_error_percent)}${pending ? `; ${count(pending)} have not run` : ""}`;
}

function Tile({ label, help, errors, cases }: { label: string; help: string; errors?: Errors; cases: Case[] }) {
  return (
    <div class="card tile">
      <span class="label">{label}</span>
      <span class="figure">{errorText(errors?.mean_error_percent)}</span>
      <small>{basis(errors ?? { count: 0 }, cases.filter(isPending).length)}.</small>
      <small>{help}</small>
    </div>
  );
}

export function Headline(scope: Scope) {
  const { comparison, gpu } = scope;
  const standing = gpu ? comparison.gpus.find(({ name }) => name === gpu) : comparison.overall;
  const cases = (heldOut: boolean) => casesIn(scope).filter(({ held_out }) => held_out === heldOut);
  const dies = ofGpu(comparison.dies, gpu);
  const programs = comparison.programs
    .filter(({ held_out }) => !gpu && held_out.count)
    .map(({ name, held_out }) => `${name} ${errorText(held_out.mean_error_percent)}`);
  return (
    <section class="tiles" aria-label="Mean errors">
      <Tile
        label="Mean error in time, held out"
        help={`No fit has seen these, so they are the guide to yours${programs.length ? `: ${programs.join(", ")}` : ""}.`}
        errors={standing?.held_out}
        cases={cases(true)}
      />
      <Tile
        label="Mean error in time, fitted"
        help="The presets were fitted to these. Each program counts equally."
        errors={standing?.fitted}
        cases={cases(false)}
      />
      <Tile
        label="Power: mean error in the clock"
        help="Measured GPUs sit at their cap, where power decides the clock. Fitted."
        errors={errorsOf(powerCases(scope))}
        cases={powerCases(scope)}
      />
      <Tile
        label="Mean error in area"
        help={`Of all silicon but the memory stacks. ${dies.length ? `Fitted to ${dies.filter(({ held_out }) => !held_out).length} of them.` : ""}`}
        errors={errorsOf(dies)}
        cases={[]}
      />
    </section>
  );
}
