import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { MousePointerClick, Plus, RefreshCw, Rows3, Trash2, X } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { refreshData } from "../api/cache";
import { useRight } from "../api/identity";
import type { Bytes, WideTableEntry } from "../api/types";
import { Grid } from "../grid/Grid";
import type { Place, Selection } from "../grid/model";
import { ValueText } from "../grid/ValueText";
import { plural } from "../lib/format";
import { fromHex } from "../lib/values";
import { Button, IconButton } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Badge, Empty, Loaded } from "../ui/feedback";
import { SearchBox } from "../ui/Field";
import { AddCellDialog } from "./AddCellDialog";
import { cellsOf } from "./api";
import { CellPanel } from "./CellPanel";
import { columnId, columnLabel, layOut, sameBytes, type WideColumn } from "./sheet";
import "./wide.css";

/** By name and not by position, so that an edit goes to the same cell after the rows have moved. */
interface Chosen {
  row: Bytes;
  column?: WideColumn;
  anchor?: Place;
  editRequests: number;
}

/** `\x00\x1f` searches binary keys. */
function prefixOf(search: string): Bytes {
  return /^(\\x[\da-f]{2})+$/i.test(search) ? fromHex(search.replace(/\\x/gi, "")) : search;
}

export function RowBrowser({ database, table }: { database: string; table: WideTableEntry }) {
  const cells = useMemo(() => cellsOf(database, table.name), [database, table.name]);
  const writable = useRight("write", database);
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<Chosen>();
  const [dialog, setDialog] = useState<"add" | "delete">();
  const whole = useRef<HTMLDivElement>(null);
  const focusGrid = () => whole.current?.querySelector<HTMLElement>("[role=grid]")?.focus();

  const scan = useInfiniteQuery({
    ...cells.rows(prefixOf(search)),
    placeholderData: keepPreviousData,
  });
  const rows = useMemo(() => scan.data?.pages.flatMap((page) => page.rows) ?? [], [scan.data]);
  const { data, columns } = useMemo(() => layOut(rows, table), [rows, table]);

  const active = chosen && {
    row: rows.findIndex(({ key }) => sameBytes(key, chosen.row)),
    column:
      columns.findIndex((column) => chosen.column && columnId(column) === columnId(chosen.column)) +
      1,
  };
  const selection =
    active && active.row >= 0 ? { active, anchor: chosen.anchor ?? active } : undefined;
  const choose = ({ anchor, active: { row, column } }: Selection, editRequests = 0) => {
    const key = rows[row]?.key;
    if (key !== undefined)
      setChosen({ row: key, column: columns[column - 1], anchor, editRequests });
  };
  const cell = chosen?.column && { row: chosen.row, ...chosen.column };

  return (
    <div ref={whole} className="fill">
      <div className="toolbar">
        <SearchBox label="Row key starts with" value={search} onChange={setSearch} />
        <span className="muted wide-only">
          {scan.data && `${scan.hasNextPage ? "First " : ""}${plural(rows.length, "row")}`}
        </span>
        {rows.some(({ moreCells }) => moreCells) && (
          <Badge tone="warning">Some rows have more cells than are shown</Badge>
        )}
        <IconButton
          className="push"
          icon={RefreshCw}
          label="Refresh"
          onClick={() => void refreshData()}
        />
        {writable && (
          <Button icon={Plus} onClick={() => setDialog("add")}>
            Add cell
          </Button>
        )}
      </div>
      <div className="row-browser">
        <div className="fill">
          <Loaded query={scan}>
            {() =>
              rows.length === 0 ? (
                <Empty
                  icon={Rows3}
                  title={search ? "No row key starts with that" : "This table has no rows"}
                />
              ) : (
                <Grid
                  key={search}
                  label="Cells"
                  data={data}
                  selection={selection}
                  onSelect={choose}
                  onOpen={(place) =>
                    choose({ anchor: place, active: place }, (chosen?.editRequests ?? 0) + 1)
                  }
                  onNearEnd={
                    scan.hasNextPage && !scan.isFetching
                      ? () => void scan.fetchNextPage()
                      : undefined
                  }
                />
              )
            }
          </Loaded>
        </div>
        {/* Were it to appear on a click, it could cover the cell before a second one. */}
        {!chosen && rows.length > 0 && (
          <aside className="cell-panel fill wide-only">
            <Empty icon={MousePointerClick} title="Choose a cell">
              Its versions appear here{writable && ", and you can edit it"}.
            </Empty>
          </aside>
        )}
        {chosen && (
          <aside
            className="cell-panel sections"
            aria-label="Cell"
            onKeyDown={(event) => event.key === "Escape" && focusGrid()}
          >
            <header>
              <div className="row">
                <h2 className="clip">{cell ? columnLabel(cell) : "Row"}</h2>
                <IconButton
                  className="push"
                  icon={X}
                  label="Close the panel"
                  onClick={() => setChosen(undefined)}
                />
              </div>
              <p className="mono muted">
                <ValueText value={chosen.row} />
              </p>
            </header>
            {cell ? (
              <CellPanel
                key={JSON.stringify(cell)}
                {...{ table, cells, cell, writable }}
                editRequests={chosen.editRequests}
                onSaved={focusGrid}
              />
            ) : (
              writable && (
                <Button look="danger" icon={Trash2} onClick={() => setDialog("delete")}>
                  Delete row
                </Button>
              )
            )}
          </aside>
        )}
      </div>
      {dialog === "add" && (
        <AddCellDialog
          {...{ table, cells }}
          row={chosen?.row ?? prefixOf(search)}
          onAdded={({ row, ...column }) => setChosen({ row, column, editRequests: 0 })}
          onClose={() => setDialog(undefined)}
        />
      )}
      {dialog === "delete" && chosen && (
        <ActionDialog
          title="Delete this row?"
          verb="Delete"
          destructive
          action={() => cells.remove({ row: chosen.row })}
          onClose={() => {
            setDialog(undefined);
            setChosen(undefined);
          }}
        >
          <p>
            Every version of every cell of{" "}
            <code>
              <ValueText value={chosen.row} />
            </code>{" "}
            is deleted.
          </p>
        </ActionDialog>
      )}
    </div>
  );
}
