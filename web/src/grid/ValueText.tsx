import type { Value } from "../api/types";
import { textOf } from "../lib/values";
import "./grid.css";

/** More than the widest column shows. */
const MAX_SHOWN = 400;

const NAMED_ESCAPES: Partial<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function escape(control: string): string {
  return NAMED_ESCAPES[control] ?? `\\x${control.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

/** The start of a value's text. It takes the same time for a value of any size. */
export function briefText(value: Value): string {
  const isBinary = value !== null && typeof value !== "string";
  const text = textOf(isBinary ? { base64: value.base64.slice(0, MAX_SHOWN) } : value);
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

/** A value on one line. NULL, bytes and control characters look unlike the text that spells them. */
export function ValueText({ value }: { value: Value }) {
  const text = briefText(value);
  if (typeof value !== "string") {
    return <span className={value === null ? "value-null" : "value-bytes"}>{text}</span>;
  }
  return text.split(/(\p{Cc})/u).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <span key={index} className="value-bytes">
        {escape(piece)}
      </span>
    ),
  );
}
