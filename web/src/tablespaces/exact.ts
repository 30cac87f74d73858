// Splout's replies hold 64-bit integers as JSON numbers, which JSON.parse alone would round.

declare global {
  interface JSON {
    parse(
      text: string,
      reviver: (key: string, value: unknown, context: { source?: string }) => unknown,
    ): unknown;
    rawJSON(text: string): ExactNumber;
  }
}

/** A number as it was written. JSON.stringify writes it back the same. */
export interface ExactNumber {
  readonly rawJSON: string;
}

/** Gives an ExactNumber for each number whose key `isWanted`. */
export function parseExactly(text: string, isWanted: (key: string) => boolean): unknown {
  if (!("rawJSON" in JSON))
    throw new Error("This browser would round 64-bit numbers. Use a newer one.");
  return JSON.parse(text, (key, value: unknown, { source }) =>
    typeof value === "number" && source !== undefined && isWanted(key)
      ? JSON.rawJSON(source)
      : value,
  );
}
