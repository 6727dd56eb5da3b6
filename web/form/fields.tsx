// The parts that the form is made of. A field shows the server's refusal if it is the one to blame.
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { Icon } from "../ui/icon";
import type { Blame } from "./blame";

export const Blamed = createContext<Blame | undefined>(undefined);

const ERROR_ID = "field-error";

export const replaced = <Item,>(items: Item[], index: number, item: Item) =>
  items.map((each, i) => (i === index ? item : each));
export const without = <Item,>(items: Item[], index: number) => items.filter((_, i) => i !== index);

export function FieldError({ path }: { path: string }) {
  const blamed = useContext(Blamed);
  return blamed?.path === path ? (
    <p class="field-error" id={ERROR_ID} role="alert">
      {blamed.message}
    </p>
  ) : null;
}

interface TextProps {
  label: string;
  value: string;
  onInput: (text: string) => void;
  path?: string;
  placeholder?: string;
  list?: string;
  class?: string;
}

export function Text({ label, onInput, path, ...rest }: TextProps) {
  const invalid = useContext(Blamed)?.path === path && path !== undefined;
  return (
    <input
      {...rest}
      aria-label={label}
      aria-invalid={invalid}
      aria-describedby={invalid ? ERROR_ID : undefined}
      spellcheck={false}
      autocomplete="off"
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

export function Labelled({ label, help, children }: { label: string; help?: string; children: ComponentChildren }) {
  return (
    <label class="field" title={help}>
      {label}
      {children}
    </label>
  );
}

export function Remove({ what, onClick }: { what: string; onClick: () => void }) {
  return (
    <button class="quiet" aria-label={`Remove ${what}`} title="Remove" onClick={onClick}>
      <Icon name="close" />
    </button>
  );
}

export function Add({ children, onClick }: { children: ComponentChildren; onClick: () => void }) {
  return (
    <button class="chip add" onClick={onClick}>
      <Icon name="plus" /> {children}
    </button>
  );
}

export function Step({ title, help, children }: { title: string; help: string; children: ComponentChildren }) {
  return (
    <section class="card stack step" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <small>{help}</small>
      </header>
      {children}
    </section>
  );
}
