// Messages: something to know, and a page or part that has nothing to show.
import type { ComponentChildren } from "preact";
import { Icon } from "./icon";

/** Nothing, without children. */
export function Notice({ kind, children }: { kind: "error" | "warning"; children: ComponentChildren }) {
  return children ? (
    <div class={`notice ${kind}`} role={kind === "error" ? "alert" : "status"}>
      {children}
    </div>
  ) : null;
}

/** An error in a corner of the window, for a control that has no room beside it. */
export function Toast({ onDismiss, children }: { onDismiss: () => void; children: ComponentChildren }) {
  return (
    <span class="notice error toast" role="alert">
      {children}
      <button class="quiet" aria-label="Dismiss" onClick={onDismiss}>
        <Icon name="close" />
      </button>
    </span>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="card empty">
      <h2>{title}</h2>
      {children && <p class="muted">{children}</p>}
    </div>
  );
}

/** In place of a page that has not loaded. */
export function Pending({ error }: { error?: string }) {
  if (!error) return <p class="loading">Loading…</p>;
  return (
    <Empty title={error[0]!.toUpperCase() + error.slice(1).replace(/\.$/, "")}>
      <a href="/">See all sweeps</a>
    </Empty>
  );
}
