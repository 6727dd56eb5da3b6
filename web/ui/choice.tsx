// Picking one of several: a menu for many, a row of buttons for a few.
import { group } from "d3-array";

export interface Option {
  value: string;
  text: string;
  group?: string;
}

interface Props {
  label: string;
  value: string;
  options: (Option | string)[];
  onChange: (value: string) => void;
  class?: string;
}

const spelledOut = (option: Option | string) => (typeof option === "string" ? { value: option, text: option } : option);

export function Select({ label, options, onChange, ...rest }: Props & { onKeyDown?: typeof openInstead }) {
  const list = (some: Option[]) => some.map((option) => <option value={option.value}>{option.text}</option>);
  const groups = [...group(options.map(spelledOut), (option) => option.group)];
  return (
    <select {...rest} aria-label={label} onChange={(event) => onChange(event.currentTarget.value)}>
      {groups.map(([name, some]) => (name ? <optgroup label={name}>{list(some)}</optgroup> : list(some)))}
    </select>
  );
}

/** On a closed menu, a browser takes an arrow key or a letter for a choice. */
function openInstead(event: KeyboardEvent) {
  if (event.ctrlKey || event.metaKey || event.altKey || !/^(Arrow.*|Page.*|Home|End|\S)$/.test(event.key)) return;
  event.preventDefault();
  (event.currentTarget as HTMLSelectElement).showPicker?.();
}

/** A menu in which choosing adds something, so that only an open menu chooses. */
export function Adder({ prompt, options, ...rest }: Omit<Props, "value"> & { prompt: string }) {
  const all = [{ value: "", text: prompt }, ...options];
  return <Select {...rest} class="adder" value="" options={all} onKeyDown={openInstead} />;
}

export function Segments({ label, value, options, onChange }: Props) {
  return (
    <div class="segments" role="group" aria-label={label}>
      {options.map(spelledOut).map((option) => (
        <button aria-pressed={option.value === value} onClick={() => onChange(option.value)}>
          {option.text}
        </button>
      ))}
    </div>
  );
}
