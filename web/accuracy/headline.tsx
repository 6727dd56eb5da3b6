// The four errors that say how far to trust a figure. That of held-out programs comes first.
import { mean, median, sort, sum } from "d3-array";
import type { Case, Errors } from "../api/types";
import { count, MISSING, plural } from "../text/numbers";
import { casesIn, errorsOf, isPending, ofGpu, powerCases, type Scope } from "./figures";

export const errorText = (percent: number | undefined, unit = "%") =>
  percent === undefined ? MISSING : percent.toFixed(1) + unit;

function basis({ count: done, worst_error_percent }: Errors, pending: number) {
  if (!done) return pending ? "Not run on this model yet" : "Nothing to compare with";
  return `${plural(done, "case")}, at worst ${errorText(worst_error_percent)}${pending ? `; ${count(pending)} have not run` : ""}`;
}

interface Program {
  name: string;
  error: number;
}

/** What the mean is of, and what it is without a program that outweighs all the others. They ascend in their errors. */
function coverage(programs: Program[]) {
  const [others, worst] = [programs.slice(0, -1).map(({ error }) => error), programs.at(-1)];
  if (!worst) return "";
  const each = programs.map(({ name, error }) => `${name} ${errorText(error)}`).join(", ");
  const isOutlier = others.length > 1 && worst.error > sum(others);
  const without = isOutlier ? ` Without ${worst.name}, the mean is ${errorText(mean(others))}.` : "";
  return `Of ${plural(programs.length, "program")}, counted equally: ${each}.${without} `;
}

interface TileProps {
  label: string;
  help: string;
  errors?: Errors;
  cases: Case[];
  /** Those that the mean is over, where they are known. */
  programs?: Program[];
}

function Tile({ label, help, errors, cases, programs = [] }: TileProps) {
  return (
    <div class="card tile">
      <span class="label">{label}</span>
      <span>
        <span class="figure">{errorText(errors?.mean_error_percent)}</span>
        {programs.length > 2 && <b> median {errorText(median(programs, ({ error }) => error))}</b>}
      </span>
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
  const programs = (subset: "held_out" | "fitted") => {
    const compared = comparison.programs.filter((each) => !gpu && each[subset].count);
    return sort(
      compared.map((each) => ({ name: each.name, error: each[subset].mean_error_percent! })),
      ({ error }) => error,
    );
  };
  return (
    <section class="tiles" aria-label="Mean errors">
      <Tile
        label="Mean error in time, held out"
        help={`${coverage(programs("held_out"))}No fit has seen these.`}
        programs={programs("held_out")}
        errors={standing?.held_out}
        cases={cases(true)}
      />
      <Tile
        label="Mean error in time, fitted"
        help="The presets were fitted to these. Each program counts equally."
        programs={programs("fitted")}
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
