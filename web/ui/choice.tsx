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

export function Select({ label, value, options, onChange, class: look }: Props) {
  const list = (some: Option[]) => some.map((option) => <option value={option.value}>{option.text}</option>);
  const groups = [...group(options.map(spelledOut), (option) => option.group)];
  return (
    <select class={look} aria-label={label} value={value} onChange={(event) => onChange(event.currentTarget.value)}>
      {groups.map(([name, some]) => (name ? <optgroup label={name}>{list(some)}</optgroup> : list(some)))}
    </select>
  );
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
