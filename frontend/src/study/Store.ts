import { useSyncExternalStore } from "react";

/** State that lives outside React. Each change makes a new object, so views can compare. */
export class Store<State extends object> {
  private readonly listeners = new Set<() => void>();

  constructor(public state: State) {}

  set(changes: Partial<State>): void {
    this.state = { ...this.state, ...changes };
    this.listeners.forEach((listener) => listener());
  }

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };
}

const never = () => () => undefined;

export function useStore<State extends object>(store: Store<State>): State;
export function useStore<State extends object>(store?: Store<State>): State | undefined;
export function useStore<State extends object>(store?: Store<State>) {
  return useSyncExternalStore(store?.subscribe ?? never, () => store?.state);
}
