import { Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import "./controls.css";

interface FieldProps {
  label: string;
  hint?: string;
  inline?: boolean;
  children: ReactNode;
}

export function Field({ label, hint, inline = false, children }: FieldProps) {
  return (
    <label className={inline ? "field inline" : "field"}>
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

interface ControlProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

type TextFieldProps = ControlProps<string> &
  Pick<FieldProps, "hint" | "inline"> &
  Omit<ComponentProps<"input">, "onChange">;

export function TextField({ label, hint, inline, onChange, ...input }: TextFieldProps) {
  return (
    <Field {...{ label, hint, inline }}>
      <input
        autoComplete="off"
        spellCheck={false}
        {...input}
        onChange={(event) => onChange(event.target.value)}
      />
    </Field>
  );
}

export function SearchBox({ label, value, onChange }: ControlProps<string>) {
  return (
    <div className="search">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        spellCheck={false}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
    </div>
  );
}

export function Checkbox({ label, value, onChange }: ControlProps<boolean>) {
  return (
    <label className="row">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      {label}
    </label>
  );
}

/** A value and the text that stands for it. */
export type Option<T> = readonly [value: T, label: string];

export function asOptions<T extends string>(names: readonly T[]): Option<T>[] {
  return names.map((name) => [name, name]);
}

export interface ChoiceProps<T> extends ControlProps<T> {
  options: readonly Option<T>[];
}

export function Select<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <select
      aria-label={label}
      value={options.findIndex(([candidate]) => candidate === value)}
      onChange={(event) => {
        const chosen = options[event.target.selectedIndex];
        if (chosen) onChange(chosen[0]);
      }}
    >
      {options.map(([, text], index) => (
        <option key={index} value={index}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function SelectField<T>({ inline, ...select }: ChoiceProps<T> & { inline?: boolean }) {
  return (
    <Field label={select.label} inline={inline}>
      <Select {...select} />
    </Field>
  );
}
