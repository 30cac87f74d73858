import { useVirtualizer } from "@tanstack/react-virtual";
import {
  useEffect,
  useId,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
  type KeyboardEvent,
} from "react";
import { copyText } from "../lib/clipboard";
import { isNumeric } from "../lib/values";
import { GridTitle } from "./GridTitle";
import {
  boundsOf,
  fittingWidth,
  placeAfterKey,
  spreadsheetText,
  type GridData,
  type Place,
  type Selection,
} from "./model";
import type { Sorting } from "./sorting";
import { ValueText } from "./ValueText";
import "./grid.css";

const ROW_HEIGHT = 27;
const HEAD_HEIGHT = 42;

interface GridProps {
  label: string;
  data: GridData;
  selection: Selection | undefined;
  onSelect: (selection: Selection) => void;
  /** A double click, or Enter. */
  onOpen: (place: Place) => void;
  sorting?: Sorting;
  onSort?: (column: number) => void;
  onNearEnd?: () => void;
}

/** Draws only the cells in view, so its cost does not grow with the rows or the columns. */
export function Grid({
  label,
  data,
  selection,
  onSelect,
  onOpen,
  sorting,
  onSort,
  onNearEnd,
}: GridProps) {
  const viewport = useRef<HTMLDivElement>(null);
  const activeId = useId();
  const [chosenWidths, setChosenWidths] = useState<Partial<Record<number, number>>>({});
  const fittingWidths = useMemo(
    () => data.columns.map((_, index) => fittingWidth(data, index)),
    [data],
  );
  const gutter = String(data.rowCount).length * 7.25 + 24;

  const rows = useVirtualizer({
    count: data.rowCount,
    getScrollElement: () => viewport.current,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: HEAD_HEIGHT,
    scrollPaddingStart: HEAD_HEIGHT,
    overscan: 8,
  });
  const columns = useVirtualizer({
    horizontal: true,
    count: data.columns.length,
    getScrollElement: () => viewport.current,
    estimateSize: (index) => chosenWidths[index] ?? fittingWidths[index] ?? 0,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 2,
  });
  useLayoutEffect(() => columns.measure(), [columns, chosenWidths, fittingWidths]);

  const shownRows = rows.getVirtualItems();
  const shownColumns = columns.getVirtualItems();
  const isNearEnd = (shownRows.at(-1)?.index ?? -Infinity) >= data.rowCount - 10;
  useEffect(() => {
    if (isNearEnd) onNearEnd?.();
  }, [isNearEnd, onNearEnd]);

  const select = (active: Place, extend: boolean) =>
    onSelect({ anchor: extend && selection ? selection.anchor : active, active });

  const onKeyDown = (event: KeyboardEvent) => {
    if (data.rowCount === 0 || event.altKey) return;
    const mod = event.ctrlKey || event.metaKey;

    const pageRows = Math.floor((event.currentTarget.clientHeight - HEAD_HEIGHT) / ROW_HEIGHT);
    // With nothing selected, a step in any direction leads to the first cell.
    const place = placeAfterKey(
      data,
      selection?.active ?? { row: -1, column: -1 },
      event.key,
      mod,
      pageRows,
    );
    if (place) {
      select(place, event.shiftKey);
      rows.scrollToIndex(place.row);
      columns.scrollToIndex(place.column);
    } else if (mod && event.key === "a") {
      onSelect({
        anchor: { row: data.rowCount - 1, column: data.columns.length - 1 },
        active: { row: 0, column: 0 },
      });
    } else if (mod && event.key === "c" && selection) {
      copyText(spreadsheetText(data, selection));
    } else if (!mod && event.key === "Enter" && selection) {
      onOpen(selection.active);
    } else {
      return;
    }
    event.preventDefault();
  };

  const bounds = selection && boundsOf(selection);
  const cell = (place: Place, left: number, width: number) => {
    const { row, column } = place;
    const value = data.valueAt(row, column);
    const active = selection?.active.row === row && selection.active.column === column;
    return (
      <div
        key={column}
        id={active ? activeId : undefined}
        role="gridcell"
        aria-colindex={column + 1}
        aria-selected={
          bounds &&
          row >= bounds.top &&
          row <= bounds.bottom &&
          column >= bounds.left &&
          column <= bounds.right
        }
        className={`grid-cell${isNumeric(data.columns[column]?.type ?? "") ? " numeric" : ""}${active ? " active" : ""}`}
        style={{ left, width }}
        onMouseDown={(event) => select(place, event.shiftKey)}
        onMouseEnter={(event) => {
          if (event.buttons === 1 && document.activeElement === viewport.current)
            select(place, true);
        }}
        onDoubleClick={() => onOpen(place)}
      >
        {value !== undefined && <ValueText value={value} />}
      </div>
    );
  };

  const width = columns.getTotalSize();
  return (
    <div
      ref={viewport}
      className="grid"
      role="grid"
      tabIndex={0}
      aria-label={label}
      aria-rowcount={data.rowCount + 1}
      aria-colcount={data.columns.length}
      aria-activedescendant={selection && activeId}
      onKeyDown={onKeyDown}
    >
      <div
        className="grid-head"
        role="row"
        aria-rowindex={1}
        style={{ width, height: HEAD_HEIGHT }}
      >
        <div className="grid-number" style={{ width: gutter }} />
        {shownColumns.map(({ index, start, size }) => {
          const column = data.columns[index];
          return (
            column && (
              <GridTitle
                key={index}
                {...{ column, index, sorting, onSort }}
                left={start}
                width={size}
                onResize={(resized, to) => setChosenWidths((old) => ({ ...old, [resized]: to }))}
              />
            )
          );
        })}
      </div>
      <div role="rowgroup" style={{ position: "relative", width, height: rows.getTotalSize() }}>
        {shownRows.map(({ index: row }) => (
          <div
            key={row}
            className="grid-row"
            role="row"
            aria-rowindex={row + 2}
            style={{ top: row * ROW_HEIGHT, height: ROW_HEIGHT }}
          >
            <div className="grid-number" aria-hidden style={{ width: gutter }}>
              {row + 1}
            </div>
            {shownColumns.map(({ index: column, start, size }) =>
              cell({ row, column }, start, size),
            )}
          </div>
        ))}
      </div>
      {data.rowCount === 0 && <p className="grid-note">No rows</p>}
    </div>
  );
}
