// A button that asks the server for something: it is busy meanwhile, and says what went wrong for as long as that holds.
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../api/client";
import { epoch } from "../api/feed";
import { Store, useStore } from "../shell/store";
import { onFirstClick } from "./click";
import { Toast } from "./notice";

interface Props {
  act: () => Promise<unknown>;
  children: ComponentChildren;
  busyText?: string;
  class?: string;
  label?: string;
  disabled?: boolean;
  /** What it acts on. An error goes when that changes, at a new connection, and when any action is taken. */
  subject?: unknown;
}

const presses = new Store(0);

export function Action(props: Props) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  useEffect(() => setError(undefined), [props.subject, useStore(epoch)]);
  useEffect(() => presses.follow(() => setError(undefined)), []);
  function press() {
    if (busy) return;
    setBusy(true);
    presses.set(presses.value + 1);
    void props
      .act()
      .catch((reason) => setError(messageOf(reason)))
      .finally(() => setBusy(false));
  }
  return (
    <>
      <button
        class={props.class}
        aria-label={props.label}
        aria-busy={busy}
        disabled={props.disabled}
        onClick={onFirstClick(press)}
      >
        {(busy && props.busyText) || props.children}
      </button>
      {error && <Toast onDismiss={() => setError(undefined)}>{error}</Toast>}
    </>
  );
}
