import { useMemo, useState } from "react";
import type { Rows } from "../api/events";
import { textOf } from "../lib/values";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Grid } from "./Grid";
import type { GridData, Place, Selection } from "./model";
import { nextSorting, sortRows, type Sorting } from "./sorting";

/** A query's rows. A heading sorts them, and opening a cell shows its whole value. */
export function ResultGrid({ label, columns, rows }: Rows & { label: string }) {
  const [sorting, setSorting] = useState<Sorting>();
  const [selection, setSelection] = useState<Selection>();
  const [opened, setOpened] = useState<Place>();
  const data = useMemo((): GridData => {
    const sorted = sorting ? sortRows(rows, columns[sorting.column]?.type ?? "", sorting) : rows;
    return { columns, rowCount: rows.length, valueAt: (row, column) => sorted[row]?.[column] };
  }, [columns, rows, sorting]);

  const value = opened && data.valueAt(opened.row, opened.column);
  return (
    <>
      <Grid
        {...{ label, data, selection, sorting }}
        onSelect={setSelection}
        onOpen={setOpened}
        onSort={(column) => setSorting(nextSorting(sorting, column))}
      />
      {opened && value !== undefined && (
        <Dialog
          title={`${columns[opened.column]?.name ?? ""}, row ${opened.row + 1}`}
          onClose={() => setOpened(undefined)}
        >
          <pre className={value === null ? "value-whole value-null" : "value-whole"}>
            {textOf(value)}
          </pre>
          <footer className="row">
            <CopyButton text={textOf(value)} />
          </footer>
        </Dialog>
      )}
    </>
  );
}
