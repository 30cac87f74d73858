import type { Bytes, Value } from "../api/types";

const NUMERIC_TYPE = /^(tinyint|smallint|int|bigint|float|double|decimal)\b/;

export function isNumeric(type: string): boolean {
  return NUMERIC_TYPE.test(type);
}

export function isTime(type: string): boolean {
  return type === "date" || type === "timestamp";
}

export function isNested(type: string): boolean {
  return type.includes("<");
}

export function toHex(bytes: Bytes): string {
  const octets =
    typeof bytes === "string"
      ? new TextEncoder().encode(bytes)
      : Uint8Array.from(atob(bytes.base64), (byte) => byte.charCodeAt(0));
  return Array.from(octets, (octet) => octet.toString(16).padStart(2, "0")).join("");
}

export function fromHex(text: string): Bytes {
  const digits = text.replace(/\s/g, "").replace(/^0x/, "");
  if (digits.length % 2 !== 0 || /[^\da-f]/i.test(digits)) {
    throw new Error("Write each byte as two hexadecimal digits, as in 00 ff 1a.");
  }
  return { base64: btoa(digits.replace(/../g, (pair) => String.fromCharCode(parseInt(pair, 16)))) };
}

export function textOf(value: Value): string {
  if (value === null) return "NULL";
  return typeof value === "string" ? value : `0x${toHex(value)}`;
}

/** A name as HiveQL must spell it, whatever it is. */
export function quoteName(...parts: string[]): string {
  return parts.map((part) => `\`${part.replaceAll("`", "``")}\``).join(".");
}

/** A name as people would spell it: quoted if it is not a plain word, or is one of `keywords`. */
export function spellName(name: string, keywords: ReadonlySet<string>): string {
  return /^[a-z]\w*$/i.test(name) && !keywords.has(name.toLowerCase()) ? name : quoteName(name);
}

/** A name as HQL must spell it. HQL decodes no escapes, so the other kind of quote goes round it. */
export function quoteHqlName(name: string): string {
  if (/^[a-z]\w*$/i.test(name)) return name;
  return name.includes("'") ? `"${name}"` : `'${name}'`;
}
