// One instruction of a listing in full: what wavefronts did at it, what it waited for, and what waited for it.
import { sort } from "d3-array";
import type { ComponentChildren } from "preact";
import type { Hazard, ProfiledInstruction, ProfiledKernel } from "../api/types";
import { partName } from "../text/names";
import { count, plural, rounded } from "../text/numbers";
import { quantity } from "../text/units";
import { addressOf, mnemonicOf, stallColour } from "./kernels";

const LINKS_MAX = 6;

/** What every part of a listing is given. */
export interface Reading {
  kernel: ProfiledKernel;
  hazards: Required<Hazard>[];
  /** The instruction that is being looked at, and the way to another. */
  focus: number;
  look: (index: number) => void;
}

export const hazardsAt = ({ hazards }: Reading, { address }: ProfiledInstruction) =>
  hazards.filter(({ first, second }) => first.address === address || second.address === address);

/** Of all the kernel's wavefront time. */
export function shareText({ wave_cycles }: ProfiledKernel, cycles: number) {
  return cycles > 0 && cycles < 0.0005 * wave_cycles ? "<0.1%" : quantity(cycles / wave_cycles, "share");
}

export const hitRates = ({ l1_hit_rate, l2_hit_rate, mall_hit_rate }: ProfiledInstruction) =>
  Object.entries({ L1: l1_hit_rate, L2: l2_hit_rate, MALL: mall_hit_rate }).flatMap(([level, rate]) =>
    rate === undefined ? [] : [{ level, rate }],
  );

export const conflictsEach = ({ lds_bank_conflict_cycles = 0, executed }: ProfiledInstruction) =>
  lds_bank_conflict_cycles / executed;

export function Swatch({ stall }: { stall: string }) {
  return (
    <span class="swatch" style={{ "--series": `var(--${stallColour(stall)})` }}>
      {partName(stall)}
    </span>
  );
}

export function InstructionLink({ kernel, look, index }: Reading & { index: number }) {
  const instruction = kernel.instructions[index]!;
  return (
    <button class="link jump" title={instruction.text} onClick={() => look(index)}>
      {addressOf(instruction)} {mnemonicOf(instruction)}
    </button>
  );
}

type Pair = [name: ComponentChildren, value: string];

function Pairs({ title, pairs }: { title: string; pairs: Pair[] }) {
  return pairs.length ? (
    <div role="group" aria-label={title}>
      <h3>{title}</h3>
      <dl class="pairs">
        {pairs.map(([name, value]) => (
          <div>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </div>
  ) : null;
}

function waitersOf({ instructions }: ProfiledKernel, awaited: number) {
  const waits = instructions.flatMap(({ waits_for = [] }, instruction) =>
    waits_for.filter((wait) => wait.instruction === awaited).map(({ cycles }) => ({ instruction, cycles })),
  );
  return sort(waits, ({ cycles }) => -cycles);
}

export function Focus(reading: Reading) {
  const { kernel, focus } = reading;
  const instruction = kernel.instructions[focus]!;
  const { text, file, line, executed, cycles, stalls, target, waits_for = [] } = instruction;
  const links = (waits: typeof waits_for) =>
    waits
      .slice(0, LINKS_MAX)
      .map((wait): Pair => [<InstructionLink {...reading} index={wait.instruction} />, shareText(kernel, wait.cycles)]);
  const spent = sort(Object.entries(stalls), ([, each]) => -each).map(([stall, each]): Pair => [
    <Swatch stall={stall} />,
    rounded(each / executed),
  ]);
  const memory = hitRates(instruction).map(({ level, rate }): Pair => [`${level} hits`, quantity(rate, "share")]);
  if (conflictsEach(instruction) > 0)
    memory.push(["Bank conflicts, each time", `${rounded(conflictsEach(instruction))} cycles`]);
  const { conflict } = kernel;
  if (conflict?.instruction === focus)
    memory.push(
      ["Conflicting stride", `${count(conflict.stride_bytes)} bytes`],
      ["Padding that cures it", `${count(conflict.padding_bytes)} bytes`],
    );
  return (
    <section class="card stack focus" aria-label="Instruction" aria-live="polite">
      <header>
        <h2>
          At {addressOf(instruction)} {focus === kernel.guilty && <span class="state failed">bottleneck</span>}
        </h2>
        {file && <small>{`${file}:${line}`}</small>}
      </header>
      <code>{text}</code>
      <small>
        {executed
          ? `Run ${plural(Math.round(executed), "time")}, for ${shareText(kernel, cycles)} of the wavefronts' time.`
          : "No wavefront ran it."}
      </small>
      {hazardsAt(reading, instruction).map(({ message }) => (
        <p class="notice error">{message}</p>
      ))}
      <Pairs title="Cycles each time" pairs={executed ? spent : []} />
      <Pairs title="Waits for" pairs={links(waits_for)} />
      <Pairs title="Holds up" pairs={links(waitersOf(kernel, focus))} />
      <Pairs title="Memory" pairs={memory} />
      <Pairs
        title="Branches to"
        pairs={target === undefined ? [] : [[<InstructionLink {...reading} index={target} />, ""]]}
      />
      {kernel.guilty !== null && focus !== kernel.guilty && (
        <button onClick={() => reading.look(kernel.guilty!)}>Go to the bottleneck</button>
      )}
      {conflict && focus !== conflict.instruction && (
        <button onClick={() => reading.look(conflict.instruction)}>Go to the conflicting stride</button>
      )}
    </section>
  );
}
