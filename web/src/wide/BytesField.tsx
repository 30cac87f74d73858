import { useState, type Ref } from "react";
import type { Bytes } from "../api/types";
import { fromHex, toHex } from "../lib/values";
import { Segments } from "../ui/Tabs";

const FORMS = [
  [false, "Text"],
  [true, "Hex"],
] as const;

/** Bytes as they are being typed. */
export interface TypedBytes {
  hex: boolean;
  text: string;
}

export const NO_BYTES: TypedBytes = { hex: false, text: "" };

function asHex(bytes: Bytes): TypedBytes {
  return { hex: true, text: toHex(bytes).replace(/../g, "$& ").trimEnd() };
}

/** Hex wherever a text box would hide or alter a byte, as it does a carriage return. */
export function startTyping(bytes: Bytes): TypedBytes {
  const isPlain = typeof bytes === "string" && !/(?![\n\t])\p{Cc}/u.test(bytes);
  return isPlain ? { hex: false, text: bytes } : asHex(bytes);
}

/** Throws if it is not hex when it should be. */
export function bytesOf({ hex, text }: TypedBytes): Bytes {
  return hex ? fromHex(text) : text;
}

/** The same bytes in the other form. Those that spell no plain text stay as they are. */
function inOtherForm(typed: TypedBytes): TypedBytes {
  const { hex, text } = typed;
  if (!hex) return asHex(text);
  try {
    return startTyping(decodeURIComponent(toHex(fromHex(text)).replace(/../g, "%$&")));
  } catch {
    return typed;
  }
}

interface BytesFieldProps {
  ref?: Ref<HTMLTextAreaElement>;
  label: string;
  rows?: number;
  readOnly?: boolean;
  value: TypedBytes;
  onChange: (value: TypedBytes) => void;
}

/** Enter submits the form, and Shift+Enter starts a new line. */
export function BytesField({ label, rows = 1, value, onChange, ...textarea }: BytesFieldProps) {
  const [refused, setRefused] = useState<string>();
  const switchTo = (hex: boolean) => {
    if (hex === value.hex) return;
    const other = inOtherForm(value);
    if (other.hex === hex) onChange(other);
    else setRefused(value.text);
  };
  return (
    <div className="field bytes-field">
      <span>{label}</span>
      <textarea
        {...textarea}
        className="mono"
        aria-label={label}
        rows={rows}
        spellCheck={false}
        value={value.text}
        onChange={(event) => onChange({ ...value, text: event.target.value })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      <Segments
        label={`Form of the ${label.toLowerCase()}`}
        options={FORMS}
        value={value.hex}
        onChange={switchTo}
      />
      {refused === value.text && (
        <small>These bytes are not plain text. Empty the box to type some.</small>
      )}
    </div>
  );
}
