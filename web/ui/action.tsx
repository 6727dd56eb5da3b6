// A button that asks the server for something: it is busy meanwhile, and says what went wrong.
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../api/client";
import { Icon } from "./icon";

interface Props {
  act: () => Promise<unknown>;
  children: ComponentChildren;
  busyText?: string;
  class?: string;
  label?: string;
  disabled?: boolean;
}

export function Action(props: Props) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  function press() {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    void props
      .act()
      .catch((reason) => setError(messageOf(reason)))
      .finally(() => setBusy(false));
  }
  return (
    <>
      <button class={props.class} aria-label={props.label} aria-busy={busy} disabled={props.disabled} onClick={press}>
        {(busy && props.busyText) || props.children}
      </button>
      {error && (
        <span class="notice error toast" role="alert">
          {error}
          <button class="quiet" aria-label="Dismiss" onClick={() => setError(undefined)}>
            <Icon name="close" />
          </button>
        </span>
      )}
    </>
  );
}
