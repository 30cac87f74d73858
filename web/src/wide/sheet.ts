import type { Bytes, Row, WideTableEntry } from "../api/types";
import type { GridData } from "../grid/model";
import { textOf } from "../lib/values";

export interface WideColumn {
  family: string;
  qualifier: Bytes;
}

export function columnLabel({ family, qualifier }: WideColumn): string {
  return `${family}:${textOf(qualifier)}`;
}

/** Equal only for equal bytes, as a label is not. */
export function columnId({ family, qualifier }: WideColumn): string {
  return JSON.stringify([family, qualifier]);
}

export function sameBytes(a: Bytes, b: Bytes): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

/** Lays sparse rows out as a sheet: the key, then every column that any of them has. */
export function layOut(
  rows: Row[],
  { families }: WideTableEntry,
): { data: GridData; columns: WideColumn[] } {
  const found = new Map<string, WideColumn>();
  const values = rows.map(
    ({ cells }) =>
      new Map(
        cells.map(({ family, qualifier, value }) => {
          const id = columnId({ family, qualifier });
          found.set(id, { family, qualifier });
          return [id, value];
        }),
      ),
  );
  const rank = (column: WideColumn) => families.findIndex(({ name }) => name === column.family);
  const columns = [...found.values()].sort(
    (a, b) => rank(a) - rank(b) || textOf(a.qualifier).localeCompare(textOf(b.qualifier)),
  );
  const ids = columns.map(columnId);
  return {
    columns,
    data: {
      columns: [
        { name: "Row key", type: "" },
        ...columns.map((column) => ({ name: columnLabel(column), type: "" })),
      ],
      rowCount: rows.length,
      valueAt: (row, column) =>
        column === 0 ? rows[row]?.key : values[row]?.get(ids[column - 1] ?? ""),
    },
  };
}
