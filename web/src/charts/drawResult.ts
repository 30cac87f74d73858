import type { Rows } from "../api/events";
import type { Column, Value } from "../api/types";
import { briefText } from "../grid/ValueText";
import { isNumeric, isTime } from "../lib/values";
import { SERIES_COLOURS, type Axis, type ChartKind, type Drawing, type Point } from "./drawing";

/** Columns are given by position. */
export interface ChartChoice {
  kind: ChartKind;
  x: number;
  /** "all" is a series for each numeric column but x. */
  y: number | "all";
  /** With one y, a series for each value of this column. */
  split?: number;
}

/** More could not be told apart, or drawn promptly. */
export const MAX_ROWS: Record<ChartKind, number> = { bar: 500, line: 100_000, scatter: 20_000 };

export function numericColumns(columns: readonly Column[]): number[] {
  return columns.flatMap(({ type }, index) => (isNumeric(type) ? [index] : []));
}

/** Takes the first column that is not a number for x, and the first other number for y. */
export function suggestChart(columns: readonly Column[]): ChartChoice {
  const x = Math.max(
    columns.findIndex(({ type }) => !isNumeric(type)),
    0,
  );
  const y = numericColumns(columns).find((index) => index !== x) ?? x;
  return { kind: isTime(columns[x]?.type ?? "") ? "line" : "bar", x, y };
}

function numberOf(value: Value | undefined, type: string): number {
  if (typeof value !== "string") return NaN;
  if (isTime(type)) return Date.parse(type === "date" ? value : `${value.replace(" ", "T")}Z`);
  return Number.isFinite(Number(value)) ? Number(value) : NaN;
}

function continuousAxis({ name, type }: Column): Axis {
  const digits = type === "date" ? 10 : 19;
  const format = isTime(type)
    ? (millis: number) => new Date(millis).toISOString().slice(0, digits).replace("T", " ")
    : // With no separators, since x is so often a year.
      (value: number) => String(Number(value.toPrecision(15)));
  return { title: name, format };
}

/** `omittedSeries` counts those for which there is no colour. */
export function drawResult(
  { columns, rows }: Rows,
  choice: ChartChoice,
): Drawing & { omittedSeries: number } {
  const xColumn = columns[choice.x] ?? { name: "", type: "" };
  const isContinuous = choice.kind !== "bar" && (isNumeric(xColumn.type) || isTime(xColumn.type));
  const ys =
    choice.y === "all" ? numericColumns(columns).filter((index) => index !== choice.x) : [choice.y];
  const split = choice.y === "all" ? undefined : choice.split;

  const categories: string[] = [];
  const places = new Map<string, number>();
  const categoryOf = (value: Value) => {
    const name = briefText(value);
    // Rows with the same x share a place only if they can be told apart there. Bars would overlap.
    const shared = split !== undefined || choice.kind === "scatter" ? places.get(name) : undefined;
    const place = shared ?? categories.push(name) - 1;
    places.set(name, place);
    return place;
  };

  const series = new Map<string | number, { name: string; points: Point[] }>();
  for (const row of rows.slice(0, MAX_ROWS[choice.kind])) {
    const x = isContinuous
      ? numberOf(row[choice.x], xColumn.type)
      : categoryOf(row[choice.x] ?? null);
    if (Number.isNaN(x)) continue;
    for (const y of ys) {
      const name = split === undefined ? (columns[y]?.name ?? "") : briefText(row[split] ?? null);
      const key = split === undefined ? y : name;
      const points = series.get(key)?.points ?? [];
      points.push({ x, y: numberOf(row[y], "double"), text: briefText(row[y] ?? null) });
      series.set(key, { name, points });
    }
  }
  const shown = [...series.values()].slice(0, SERIES_COLOURS);
  for (const { points } of shown) points.sort((a, b) => a.x - b.x);
  return {
    kind: choice.kind,
    series: shown,
    omittedSeries: series.size - shown.length,
    categories: isContinuous ? undefined : categories,
    x: isContinuous ? continuousAxis(xColumn) : { title: xColumn.name },
    y: { title: choice.y === "all" ? undefined : columns[choice.y]?.name },
  };
}
