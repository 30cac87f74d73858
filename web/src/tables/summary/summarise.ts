import { runSql } from "../../api/events";
import type { Column, Value } from "../../api/types";
import { isNested, isNumeric, quoteName } from "../../lib/values";

const BINS = 24;
const COMMON_VALUES = 3;

export interface ColumnSummary {
  rows: number;
  nulls: number;
  distinct?: number;
  min?: Value;
  max?: Value;
  mean?: number;
  /** The counts of equal ranges from `min` to `max`, for numbers and times. */
  histogram?: number[];
  /** For other types. */
  commonest?: { value: Value; count: number }[];
}

type Select = (list: string, clauses?: string) => Promise<Value[][]>;

function numberOf(value: Value | undefined): number {
  return typeof value === "string" ? Number(value) : NaN;
}

/** SQL that places a value on a line, if its type allows. */
function positionOf(column: string, type: string): string | undefined {
  if (type === "date") return `datediff(${column}, DATE '1970-01-01')`;
  return isNumeric(type) || type === "timestamp" ? `cast(${column} AS double)` : undefined;
}

async function countBins(
  select: Select,
  position: string,
  low: number,
  high: number,
  isWhole: boolean,
): Promise<number[]> {
  // Bins of unequal numbers of integers would draw a comb.
  const width = isWhole ? Math.ceil((high - low + 1) / BINS) : (high - low) / BINS;
  const bins = new Array<number>(isWhole ? Math.ceil((high - low + 1) / width) : BINS).fill(0);
  const bin = `floor((${position} - (${low.toExponential()})) / ${width.toExponential()})`;
  for (const [index, count] of await select(`${bin}, count(*)`, `GROUP BY ${bin}`)) {
    if (index === null) continue;
    const at = Math.min(numberOf(index), bins.length - 1);
    bins[at] = (bins[at] ?? 0) + numberOf(count);
  }
  return bins;
}

/** Exact figures, from at most two queries of the whole table. */
export async function summarise(
  from: string,
  { name, type }: Column,
  signal: AbortSignal,
): Promise<ColumnSummary> {
  const column = quoteName(name);
  const position = positionOf(column, type);
  const select: Select = async (list, clauses = "") =>
    (await runSql({ text: `SELECT ${list} FROM ${from} ${clauses}` }, signal)).rows;

  const measures = ["count(*)", `count(${column})`];
  if (!isNested(type))
    measures.push(`count(DISTINCT ${column})`, `min(${column})`, `max(${column})`);
  if (position) measures.push(`min(${position})`, `max(${position})`, `avg(${position})`);
  const [figures = []] = await select(measures.join(", "));
  const [rows = 0, present = 0, distinct = 0, , , low = NaN, high = NaN, mean] =
    figures.map(numberOf);
  const counts = { rows, nulls: rows - present };
  if (isNested(type) || present === 0) return counts;
  const summary = {
    ...counts,
    distinct,
    min: figures[3],
    max: figures[4],
    mean: isNumeric(type) ? mean : undefined,
  };

  if (distinct > COMMON_VALUES) {
    if (position && low < high && Number.isFinite(high - low)) {
      return {
        ...summary,
        histogram: await countBins(select, position, low, high, /int$|^date$/.test(type)),
      };
    }
    if (distinct === present) return summary;
  }
  const top = await select(
    `${column}, count(*)`,
    `WHERE ${column} IS NOT NULL GROUP BY ${column} ORDER BY 2 DESC, 1 LIMIT ${COMMON_VALUES}`,
  );
  return {
    ...summary,
    commonest: top.map(([value = null, count]) => ({ value, count: numberOf(count) })),
  };
}
