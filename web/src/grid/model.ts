import type { Column, Value } from "../api/types";
import { isNumeric, textOf } from "../lib/values";
import { briefText } from "./ValueText";

/** What a grid shows. It asks only for the values in view. */
export interface GridData {
  columns: readonly Column[];
  rowCount: number;
  /** Undefined where a wide row has no cell. */
  valueAt: (row: number, column: number) => Value | undefined;
}

export interface Place {
  row: number;
  column: number;
}

/** The rectangle between where a selection began and the active cell. */
export interface Selection {
  anchor: Place;
  active: Place;
}

export function boundsOf({ anchor, active }: Selection) {
  return {
    top: Math.min(anchor.row, active.row),
    bottom: Math.max(anchor.row, active.row),
    left: Math.min(anchor.column, active.column),
    right: Math.max(anchor.column, active.column),
  };
}

/** Where a key takes the active cell, or undefined if it is not one that moves. */
export function placeAfterKey(
  data: GridData,
  from: Place,
  key: string,
  toEdge: boolean,
  pageRows: number,
): Place | undefined {
  const step = toEdge ? Infinity : 1;
  const moves: Partial<Record<string, [rows: number, columns: number]>> = {
    ArrowUp: [-step, 0],
    ArrowDown: [step, 0],
    ArrowLeft: [0, -step],
    ArrowRight: [0, step],
    PageUp: [-pageRows, 0],
    PageDown: [pageRows, 0],
    Home: [toEdge ? -Infinity : 0, -Infinity],
    End: [toEdge ? Infinity : 0, Infinity],
  };
  const move = moves[key];
  const within = (index: number, count: number) => Math.max(0, Math.min(index, count - 1));
  return (
    move && {
      row: within(from.row + move[0], data.rowCount),
      column: within(from.column + move[1], data.columns.length),
    }
  );
}

/** A width that fits the heading and the first rows. */
export function fittingWidth(data: GridData, index: number): number {
  const column = data.columns[index];
  let characters = Math.max((column?.name.length ?? 0) + 1, Math.min(column?.type.length ?? 0, 16));
  for (let row = 0; row < Math.min(data.rowCount, 200); row++) {
    characters = Math.max(characters, briefText(data.valueAt(row, index) ?? "").length);
  }
  return Math.min(Math.max(Math.ceil(characters * 7.25) + 24, 84), 380);
}

/** What makes a spreadsheet take a field for a formula. */
const FORMULA_START = /^\s*[=+\-@]/;
const PLAIN_NUMBER = /^[+-]?\d+(\.\d+)?(E[+-]?\d+)?$/i;

function spreadsheetField(value: Value | undefined, type: string): string {
  let text = textOf(value ?? "");
  if (!isNumeric(type) && FORMULA_START.test(text) && !PLAIN_NUMBER.test(text)) text = `'${text}`;
  return /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** The selection as a spreadsheet pastes it, with no field that would become a formula. */
export function spreadsheetText(data: GridData, selection: Selection): string {
  const { top, bottom, left, right } = boundsOf(selection);
  const columns = data.columns.slice(left, right + 1);
  const lines = [];
  for (let row = top; row <= bottom; row++) {
    lines.push(
      columns
        .map(({ type }, index) => spreadsheetField(data.valueAt(row, left + index), type))
        .join("\t"),
    );
  }
  return lines.join("\n");
}
