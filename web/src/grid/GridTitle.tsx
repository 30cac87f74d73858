import type { Column } from "../api/types";
import { followDrag } from "../lib/drag";
import { isNumeric } from "../lib/values";
import type { Sorting } from "./sorting";

const MIN_WIDTH = 48;

interface GridTitleProps {
  column: Column;
  index: number;
  left: number;
  width: number;
  sorting?: Sorting;
  onSort?: (column: number) => void;
  onResize: (column: number, width: number) => void;
}

export function GridTitle({
  column,
  index,
  left,
  width,
  sorting,
  onSort,
  onResize,
}: GridTitleProps) {
  return (
    <div
      role="columnheader"
      aria-colindex={index + 1}
      aria-sort={onSort && (sorting?.column === index ? sorting.direction : "none")}
      className={isNumeric(column.type) ? "grid-title numeric" : "grid-title"}
      style={{ left, width }}
      title={`${column.name}\n${column.type}`}
      onClick={() => onSort?.(index)}
    >
      <strong className="clip">{column.name}</strong>
      <small className="clip">{column.type}</small>
      <div
        className="grid-resizer"
        onClick={(event) => event.stopPropagation()}
        onPointerDown={(start) =>
          followDrag(start, ({ clientX }) =>
            onResize(index, Math.max(width + clientX - start.clientX, MIN_WIDTH)),
          )
        }
      />
    </div>
  );
}
