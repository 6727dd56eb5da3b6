// The parts that the form is made of. A field shows what is wrong with it.
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { onFirstClick } from "../ui/click";
import { Icon } from "../ui/icon";
import type { Faults } from "./file";

export const Faulted = createContext<Faults>(new Map());

const errorId = (path: string) => `error-${encodeURIComponent(path)}`;

/** `label` says whose it is, where several fields share a row. */
export function FieldError({ path, label }: { path: string; label?: string }) {
  const message = useContext(Faulted).get(path);
  return message ? (
    <p class="field-error" id={errorId(path)} role="alert">
      {label && <b>{label}: </b>}
      {message}
    </p>
  ) : null;
}

interface TextProps {
  label: string;
  value: string;
  onInput: (text: string) => void;
  path: string;
  placeholder?: string;
  list?: string;
  class?: string;
}

export function Text({ label, onInput, path, ...rest }: TextProps) {
  const invalid = useContext(Faulted).has(path);
  return (
    <input
      {...rest}
      aria-label={label}
      aria-invalid={invalid}
      aria-describedby={invalid ? errorId(path) : undefined}
      spellcheck={false}
      autocomplete="off"
      onInput={(event) => onInput(event.currentTarget.value)}
    />
  );
}

interface LabelledProps {
  label: string;
  help?: string;
  onFocus?: () => void;
  children: ComponentChildren;
}

export function Labelled({ label, help, onFocus, children }: LabelledProps) {
  return (
    <label class="field" title={help} onFocusIn={onFocus}>
      {label}
      {children}
    </label>
  );
}

export function Remove({ what, onClick }: { what: string; onClick: () => void }) {
  return (
    <button class="quiet" aria-label={`Remove ${what}`} title="Remove" onClick={onFirstClick(onClick)}>
      <Icon name="close" />
    </button>
  );
}

export function Add({ children, onClick }: { children: ComponentChildren; onClick: () => void }) {
  return (
    <button class="chip add" onClick={onFirstClick(onClick)}>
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
