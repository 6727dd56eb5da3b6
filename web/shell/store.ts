// A value outside any component, which components can follow.
import { useLayoutEffect, useState } from "preact/hooks";

export class Store<Value> {
  private listeners = new Set<() => void>();

  constructor(public value: Value) {}

  set(value: Value) {
    if (value === this.value) return;
    this.value = value;
    for (const listener of this.listeners) listener();
  }

  /** Returns the function that ends it. */
  follow(listener: () => void) {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}

export function useStore<Value>(store: Store<Value>): Value {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    const see = () => setSeen(store.value);
    see();
    return store.follow(see);
  }, [store]);
  return store.value;
}
