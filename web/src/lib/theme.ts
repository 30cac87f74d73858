import { useLayoutEffect, useSyncExternalStore } from "react";
import { useStored } from "./stored";

type Theme = "light" | "dark";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

function subscribe(onChange: () => void) {
  systemIsDark.addEventListener("change", onChange);
  return () => systemIsDark.removeEventListener("change", onChange);
}

/** Follows the system until the user chooses otherwise, and again once the two agree. */
export function useTheme() {
  const system: Theme = useSyncExternalStore(subscribe, () => systemIsDark.matches)
    ? "dark"
    : "light";
  const [chosen, choose] = useStored<Theme | null>("theme", null);
  const theme = chosen ?? system;
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const other: Theme = theme === "dark" ? "light" : "dark";
  return { theme, other, toggle: () => choose(() => (other === system ? null : other)) };
}

/** The present value of a variable in tokens.css, for drawing on a canvas. */
export function token(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
