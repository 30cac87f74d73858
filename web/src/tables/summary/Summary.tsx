import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { Column, Value } from "../../api/types";
import { ValueText } from "../../grid/ValueText";
import { formatCount, percent, plural } from "../../lib/format";
import { Button } from "../../ui/Button";
import { ErrorNotice, Facts, Meter } from "../../ui/feedback";
import { summarise, type ColumnSummary } from "./summarise";

const COLUMNS_AT_ONCE = 60;

// One column at a time, or a wide table would take all of the browser's six connections.
let lastInLine: Promise<unknown> = Promise.resolve();
function inTurn<T>(work: () => Promise<T>): Promise<T> {
  const result = lastInLine.then(work, work);
  lastInLine = result;
  return result;
}

function Distribution({
  summary: { histogram, commonest, rows, distinct },
}: {
  summary: ColumnSummary;
}) {
  if (histogram) {
    const highest = Math.max(...histogram);
    return (
      <div className="histogram" role="img" aria-label="Histogram">
        {histogram.map((count, index) => (
          <div
            key={index}
            title={plural(count, "row")}
            style={{ height: count > 0 ? `max(${(count / highest) * 100}%, 2px)` : 0 }}
          />
        ))}
      </div>
    );
  }
  if (!commonest)
    return (
      <p className="distribution muted">{distinct !== undefined && "Every value is different."}</p>
    );
  return (
    <ul className="distribution">
      {commonest.map(({ value, count }, index) => (
        <li key={index} title={plural(count, "row")}>
          <span className="mono clip">
            <ValueText value={value} />
          </span>
          <Meter label="Share of the rows" share={count / rows} />
          <span className="muted">{percent(count / rows)}</span>
        </li>
      ))}
    </ul>
  );
}

/** Seven digits, with no zeros that would pass for more. */
function formatMean(mean: number): string {
  const text = mean.toPrecision(7);
  return text.includes("e") ? text : String(Number(text));
}

function Figures({
  summary: { rows, nulls, distinct, min, max, mean },
}: {
  summary: ColumnSummary;
}) {
  const shown = (value: Value | undefined) =>
    value === undefined ? undefined : <ValueText value={value} />;
  return (
    <Facts
      facts={{
        Distinct: distinct === undefined ? undefined : formatCount(distinct),
        NULL: nulls > 0 ? `${formatCount(nulls)} (${percent(nulls / rows)})` : "0",
        Least: shown(min),
        Greatest: shown(max),
        Mean: mean === undefined ? undefined : formatMean(mean),
      }}
    />
  );
}

function ColumnCard({ from, column }: { from: string; column: Column }) {
  const { data, error } = useQuery({
    queryKey: ["data", "summary", from, column],
    queryFn: ({ signal }) => inTurn(() => summarise(from, column, signal)),
  });
  return (
    <section className="card column-card" aria-label={column.name}>
      <div className="row">
        <h2 className="clip">{column.name}</h2>
        <span className="muted clip push">{column.type}</span>
      </div>
      <ErrorNotice error={error} />
      {data && <Distribution summary={data} />}
      {data && <Figures summary={data} />}
      {!data && !error && <div className="spinner loading" />}
    </section>
  );
}

export function Summary({ from, columns }: { from: string; columns: Column[] }) {
  const [shown, setShown] = useState(COLUMNS_AT_ONCE);
  return (
    <div className="scroll padded sections">
      <div className="column-cards">
        {columns.slice(0, shown).map((column) => (
          <ColumnCard key={column.name} from={from} column={column} />
        ))}
      </div>
      {shown < columns.length && (
        <Button onClick={() => setShown(shown + COLUMNS_AT_ONCE)}>Summarise more columns</Button>
      )}
    </div>
  );
}
