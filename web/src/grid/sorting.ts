import type { Value } from "../api/types";
import { isNumeric, textOf } from "../lib/values";

export interface Sorting {
  column: number;
  direction: "ascending" | "descending";
}

/** Ascending, then descending, then as the rows came. */
export function nextSorting(old: Sorting | undefined, column: number): Sorting | undefined {
  if (old?.column !== column) return { column, direction: "ascending" };
  return old.direction === "ascending" ? { column, direction: "descending" } : undefined;
}

/** A key that `<` orders exactly. NULL, which SQL sorts as the largest value, has none. */
function sortKey(value: Value, type: string): bigint | number | string | undefined {
  if (value === null) return undefined;
  const text = textOf(value);
  if (!isNumeric(type)) return text;
  // The decimals of one column all have as many digits after the point.
  if (type !== "float" && type !== "double") return BigInt(text.replace(".", ""));
  return text === "NaN" ? Infinity : Number(text);
}

export function sortRows(
  rows: readonly Value[][],
  type: string,
  { column, direction }: Sorting,
): Value[][] {
  const sign = direction === "ascending" ? 1 : -1;
  return rows
    .map((row) => ({ row, key: sortKey(row[column] ?? null, type) }))
    .sort(({ key: a }, { key: b }) => {
      if (a === b) return 0;
      return a === undefined || (b !== undefined && a > b) ? sign : -sign;
    })
    .map(({ row }) => row);
}
