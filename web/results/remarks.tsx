// Why designs failed and what they were warned of, on any of the sweep's workloads, the commonest first.
import { groups, sort } from "d3-array";
import { useMemo } from "preact/hooks";
import type { Sweep } from "../api/types";
import { stockName } from "../stock/reference";
import { listed } from "../text/names";
import { plural } from "../text/numbers";
import type { Remark, Remarks } from "./table";

const REASONS_SHOWN = 8;
const WARNINGS_OPEN = 3;

interface Props {
  sweep: Sweep;
  remarks: Remarks;
}

const designsIn = (some: Remark[]) => new Set(some.flatMap(({ design }) => (design < 0 ? [] : design))).size;
const howMany = (some: Remark[], isWhole: boolean) =>
  `${isWhole ? "" : "At least "}${plural(designsIn(some), "design")}`;

function placeOf({ definition }: Sweep, some: Remark[]) {
  const labels = new Set(some.map(({ workload }) => workload));
  return definition.workloads.length > 1 ? ` on ${listed(labels)}` : "";
}

/** Texts that differ only in their figures are of one kind. */
function useKinds({ items }: Remarks): Remark[][] {
  const kindOf = ({ text }: Remark) => text.replaceAll(/\b\d[\d.,]*\b/g, "0");
  return useMemo(() => sort(groups(items, kindOf), ([, some]) => -some.length).map(([, some]) => some), [items]);
}

const isOneText = (some: Remark[]) => some.every(({ text }) => text === some[0]!.text);

function Kind({ sweep, remarks, some }: Props & { some: Remark[] }) {
  const { job, design, text } = some.find((each) => each.design >= 0) ?? some[0]!;
  return (
    <>
      <a href={`/jobs/${job}`}>{design < 0 ? stockName(sweep.definition.gpu) : howMany(some, remarks.isWhole)}</a>
      {placeOf(sweep, some)}
      {design >= 0 && !isOneText(some) && `, such as design ${design}`}: {text}
    </>
  );
}

function Kinds({ kinds, ...props }: Props & { kinds: Remark[][] }) {
  return (
    <ul>
      {kinds.slice(0, REASONS_SHOWN).map((some) => (
        <li>
          <Kind {...props} some={some} />
        </li>
      ))}
      {kinds.length > REASONS_SHOWN && <li>Open a design that the table marks to see the others.</li>}
    </ul>
  );
}

export function Failures({ open, ...props }: Props & { open: boolean }) {
  const { items, isWhole } = props.remarks;
  const kinds = useKinds(props.remarks);
  if (!items.length) return null;
  return (
    <details class="notice error" open={open}>
      <summary>
        {howMany(items, isWhole)} failed{placeOf(props.sweep, items)}
        {kinds.length > 1
          ? `, for ${kinds.length} reasons`
          : `${isOneText(items) ? "" : ", the first"}: ${items[0]!.text}`}
      </summary>
      <Kinds {...props} kinds={kinds} />
    </details>
  );
}

export function Warnings(props: Props) {
  const kinds = useKinds(props.remarks);
  const others = kinds.slice(WARNINGS_OPEN);
  if (!kinds.length) return null;
  return (
    <section class="notice warning remarks" aria-label="Warnings">
      {kinds.slice(0, WARNINGS_OPEN).map((some) => (
        <p>
          <b>⚠</b> <Kind {...props} some={some} />
        </p>
      ))}
      {others.length > 0 && (
        <details>
          <summary>{plural(others.length, "other warning")}</summary>
          <Kinds {...props} kinds={others} />
        </details>
      )}
    </section>
  );
}
