import { useCallback, useSyncExternalStore } from "react";

const values = new Map<string, unknown>();
const listeners = new Set<() => void>();

function notify() {
  for (const listener of listeners) listener();
}

window.addEventListener("storage", ({ key }) => {
  if (key !== null) values.delete(key);
  notify();
});

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function read<T>(key: string, fallback: T): T {
  if (!values.has(key)) {
    const text = localStorage.getItem(key);
    values.set(key, text === null ? fallback : JSON.parse(text));
  }
  return values.get(key) as T;
}

function write(key: string, value: unknown) {
  values.set(key, value);
  notify();
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch (error) {
    // Past the browser's quota, the value still lasts as long as the page.
    console.warn(error);
  }
}

/** State that this browser keeps between visits, and that its windows share. */
export function useStored<T>(name: string, fallback: T) {
  const key = `colonnade.${name}`;
  const value = useSyncExternalStore(subscribe, () => read(key, fallback));
  const update = useCallback(
    (change: (old: T) => T) => write(key, change(read(key, fallback))),
    [key, fallback],
  );
  return [value, update] as const;
}
