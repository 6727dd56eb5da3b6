// The lines of a listing, beside a map of where in it the time goes. Only the lines in sight exist.
import { range } from "d3-array";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { ProfiledInstruction, ProfiledKernel } from "../api/types";
import { count, percent, rounded } from "../text/numbers";
import { conflictsEach, hazardsAt, hitRates, type Reading, shareText } from "./instruction";
import { addressOf, mnemonicOf, sourceOf, stallColour } from "./kernels";

const ROW_HEIGHT = 24;
const ROWS_IN_SIGHT = 24;
const ROWS_SPARE = 8;
const MAP_MARKS_MAX = 150;
const LOOP_DEPTH_MAX = 3;

/** A smaller share of the time gets no figure, so that the large ones stand out. */
const SHARE_MIN = 0.001;

/** How many backward branches that ran span each instruction. */
function loopDepths({ instructions }: ProfiledKernel) {
  const ends = new Map<number, number>();
  instructions.forEach(({ target = Infinity, executed }, i) => executed && target <= i && ends.set(target, i));
  const depths = new Int32Array(instructions.length + 1);
  for (const [start, end] of ends) {
    depths[start]!++;
    depths[end + 1]!--;
  }
  for (let i = 1; i < depths.length; i++) depths[i]! += depths[i - 1]!;
  return depths;
}

function Remarks({ kernel, look, instruction }: Reading & { instruction: ProfiledInstruction }) {
  const { waits_for: [wait] = [], blamed_cycles = 0 } = instruction;
  function follow(event: Event) {
    event.stopPropagation();
    look(wait!.instruction);
  }
  const remarks = [
    blamed_cycles >= SHARE_MIN * kernel.wave_cycles && `holds up ${shareText(kernel, blamed_cycles)}`,
    conflictsEach(instruction) > 0 && `${rounded(conflictsEach(instruction))} conflict cycles`,
    hitRates(instruction)
      .map(({ level, rate }) => `${level} ${percent(rate)}`)
      .join(" "),
  ].filter(Boolean);
  return (
    <td class="waits" title={remarks.join(" · ")}>
      {wait && (
        <button class="link jump" tabIndex={-1} onClick={follow}>
          waits for {addressOf(kernel.instructions[wait.instruction]!)}
        </button>
      )}{" "}
      {remarks.join(" · ")}
    </td>
  );
}

interface LineProps extends Reading {
  index: number;
  depth: number;
  longest: number;
  hasSource: boolean;
}

function Line({ index, depth, longest, hasSource, ...reading }: LineProps) {
  const { kernel, focus, look } = reading;
  const [instruction, previous] = [kernel.instructions[index]!, kernel.instructions[index - 1]];
  const { text, executed, cycles, stalls, waits_for } = instruction;
  const waits = (list: typeof waits_for, awaited: number) => list?.some((wait) => wait.instruction === awaited);
  const looks = {
    guilty: index === kernel.guilty,
    linked: waits(kernel.instructions[focus]!.waits_for, index) || waits(waits_for, focus),
    idle: !executed,
  };
  return (
    <tr
      class={Object.entries(looks)
        .flatMap(([name, holds]) => (holds ? name : []))
        .join(" ")}
      aria-rowindex={index + 2}
      aria-current={index === focus}
      onClick={() => look(index)}
    >
      <td class="address">
        {addressOf(instruction)}
        <span class="loop" style={{ width: `${4 * Math.min(depth, LOOP_DEPTH_MAX)}px` }} />
      </td>
      <td class="text" title={text}>
        {hazardsAt(reading, instruction).length > 0 && <span class="state failed">hazard</span>}
        <b>{mnemonicOf(instruction)}</b>
        {text.slice(mnemonicOf(instruction).length)}
      </td>
      <td class="number">{cycles >= SHARE_MIN * kernel.wave_cycles && shareText(kernel, cycles)}</td>
      <td>
        <span class="stalls">
          {Object.entries(stalls).map(([stall, part]) => (
            <span style={{ width: `${(100 * part) / longest}%`, background: `var(--${stallColour(stall)})` }} />
          ))}
        </span>
      </td>
      <Remarks {...reading} instruction={instruction} />
      <td class="number runs">{executed > 0 && count(Math.round(executed))}</td>
      {hasSource && (
        <td class="source" title={instruction.file}>
          {(!previous || sourceOf(previous) !== sourceOf(instruction)) && sourceOf(instruction)}
        </td>
      )}
    </tr>
  );
}

function HeatStrip({ kernel, look, hottest, first }: Reading & { hottest: number[]; first: number }) {
  const { instructions } = kernel;
  const share = (rows: number) => `${(100 * rows) / instructions.length}%`;
  const marks = useMemo(
    () =>
      hottest.slice(0, MAP_MARKS_MAX).map((index) => {
        const width = `${(100 * instructions[index]!.cycles) / instructions[hottest[0]!]!.cycles}%`;
        return <span style={{ top: share(index), width }} />;
      }),
    [kernel],
  );
  function jump({ offsetY, currentTarget }: MouseEvent) {
    look(Math.floor((offsetY / (currentTarget as Element).clientHeight) * instructions.length));
  }
  return (
    <div class="heat-strip" title="Where in the kernel the time goes" aria-hidden="true" onClick={jump}>
      <div style={{ top: share(first), height: share(ROWS_IN_SIGHT) }} />
      {marks}
    </div>
  );
}

export function ListingRows({ hottest, ...reading }: Reading & { hottest: number[] }) {
  const { kernel, focus, look } = reading;
  const { instructions } = kernel;
  const { length } = instructions;
  const scroller = useRef<HTMLDivElement>(null);
  const [first, setFirst] = useState(0);
  const depths = useMemo(() => loopDepths(kernel), [kernel]);
  const hasSource = useMemo(() => instructions.some(({ file }) => file), [kernel]);
  const follow = () => setFirst(Math.round(scroller.current!.scrollTop / ROW_HEIGHT));

  const centre = () => (scroller.current!.scrollTop = ROW_HEIGHT * (focus - ROWS_IN_SIGHT / 2));

  // A step past the edge scrolls a line, and a jump puts the focus in the middle.
  useLayoutEffect(() => {
    const beyond = focus < first ? focus - first : Math.max(focus - (first + ROWS_IN_SIGHT - 1), 0);
    if (Math.abs(beyond) === 1) scroller.current!.scrollTop = ROW_HEIGHT * (first + beyond);
    else if (beyond) centre();
    follow();
  }, [focus]);
  useLayoutEffect(() => {
    centre();
    follow();
  }, []);

  function key(event: KeyboardEvent) {
    const step = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: ROWS_IN_SIGHT,
      PageUp: -ROWS_IN_SIGHT,
      End: length,
      Home: -length,
    }[event.key];
    if (!step) return;
    event.preventDefault();
    look(Math.max(0, Math.min(focus + step, length - 1)));
  }

  const [start, end] = [Math.max(first - ROWS_SPARE, 0), Math.min(first + ROWS_IN_SIGHT + ROWS_SPARE, length)];
  const longest = instructions[hottest[0]!]!.cycles;
  const spacer = (rows: number) => (
    <tbody aria-hidden="true">
      <tr style={{ height: `${rows * ROW_HEIGHT}px` }} />
    </tbody>
  );
  return (
    <div class="listing-rows">
      <div
        ref={scroller}
        tabIndex={0}
        aria-label="Instructions"
        style={{ maxHeight: `${(ROWS_IN_SIGHT + 1.5) * ROW_HEIGHT}px` }}
        onScroll={follow}
        onKeyDown={key}
      >
        <table aria-rowcount={length + 1}>
          <thead>
            <tr>
              <th class="address">Address</th>
              <th>Instruction</th>
              <th class="number share" title="Share of all wavefronts' time">
                Time
              </th>
              <th class="bar">Spent on</th>
              <th class="waits">Waits and hits</th>
              <th class="number runs">Runs</th>
              {hasSource && <th class="source">Source</th>}
            </tr>
          </thead>
          {spacer(start)}
          <tbody class="lines">
            {range(start, end).map((index) => (
              <Line key={index} {...reading} {...{ index, longest, hasSource }} depth={depths[index]!} />
            ))}
          </tbody>
          {spacer(length - end)}
        </table>
      </div>
      {length > ROWS_IN_SIGHT && <HeatStrip {...reading} hottest={hottest} first={first} />}
    </div>
  );
}
