// The box under a column's heading, in which its filter is typed.
import { useState } from "preact/hooks";
import { attempt, Unreadable } from "../text/read/number";
import { Toast } from "../ui/notice";
import type { Field } from "./field";
import { readFilter, writeFilter } from "./filter-text";
import { type Range, setFilters } from "./selection";

const HELP = "Type a value, a range such as 2..8, or a limit such as >100, and press Enter.";

/** Text stays as it was typed until something else changes the filter, or the column's unit. */
interface Typed {
  text: string;
  during: string;
  refusal?: string;
}

export function FilterBox({ field, range }: { field: Field; range: Range | undefined }) {
  const [last, setTyped] = useState<Typed>();
  const stateWith = (filter?: Range | null) => `${filter?.join() ?? ""} ${field.unit.per}`;
  const during = stateWith(range);
  const typed = last?.during === during ? last : undefined;
  function commit(text: string) {
    const wanted = text.trim() ? attempt(() => readFilter(field, text)) : null;
    if (wanted instanceof Unreadable) return setTyped({ text, during, refusal: wanted.message });
    setTyped({ text, during: stateWith(wanted) });
    setFilters([field, wanted]);
  }
  return (
    <>
      <input
        aria-label={`Filter ${field.label}`}
        aria-invalid={typed?.refusal !== undefined}
        title={HELP}
        placeholder="filter"
        value={typed?.text ?? (range ? writeFilter(field, range) : "")}
        onInput={(event) => setTyped({ text: event.currentTarget.value, during })}
        onChange={(event) => commit(event.currentTarget.value)}
      />
      {typed?.refusal && <Toast onDismiss={() => setTyped(undefined)}>{`${field.label}: ${typed.refusal}`}</Toast>}
    </>
  );
}
