import type { KeyboardEvent, ReactNode } from "react";
import type { ChoiceProps } from "./Field";
import "./controls.css";

const STEPS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

/** Buttons of which one is chosen. They are one stop for Tab, and the arrow keys move within. */
function OneOf<T>({ role, value, options, onChange }: ChoiceProps<T> & { role: "tab" | "radio" }) {
  const onKeyDown = (event: KeyboardEvent<HTMLElement>, index: number) => {
    const step = STEPS[event.key];
    if (!step) return;
    const siblings = event.currentTarget.parentElement?.querySelectorAll("button");
    const next = siblings?.[(index + step + options.length) % options.length];
    next?.focus();
    next?.click();
  };
  return options.map(([candidate, text], index) => (
    <button
      key={text}
      type="button"
      role={role}
      {...{ [role === "tab" ? "aria-selected" : "aria-checked"]: candidate === value }}
      tabIndex={candidate === value ? 0 : -1}
      onClick={() => onChange(candidate)}
      onKeyDown={(event) => onKeyDown(event, index)}
    >
      {text}
    </button>
  ));
}

/** `children` share the bar with the tabs. */
export function Tabs<T>({ children, ...choice }: ChoiceProps<T> & { children?: ReactNode }) {
  return (
    <div className="tabs">
      <div role="tablist" aria-label={choice.label}>
        <OneOf role="tab" {...choice} />
      </div>
      {children}
    </div>
  );
}

export function Segments<T>(choice: ChoiceProps<T>) {
  return (
    <div className="segments" role="radiogroup" aria-label={choice.label}>
      <OneOf role="radio" {...choice} />
    </div>
  );
}
