import { useRef, useSyncExternalStore } from "react";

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

/** With `keys`, a view is drawn again only when one of those changes. */
export function useStore<State extends object, Key extends keyof State = keyof State>(
  store: Store<State>,
  ...keys: Key[]
): Pick<State, Key>;
export function useStore<State extends object, Key extends keyof State = keyof State>(
  store: Store<State> | undefined,
  ...keys: Key[]
): Pick<State, Key> | undefined;
export function useStore<State extends object>(store?: Store<State>, ...keys: (keyof State)[]) {
  const seen = useRef<State>(undefined);
  return useSyncExternalStore(store?.subscribe ?? never, () => {
    const now = store?.state;
    const same = keys.length > 0 && keys.every((key) => now?.[key] === seen.current?.[key]);
    if (!same || !now || !seen.current) seen.current = now;
    return seen.current;
  });
}
