import { useQuery } from "@tanstack/react-query";
import { runSql } from "../../api/events";
import type { Value } from "../../api/types";
import { formatCount } from "../../lib/format";
import { textOf } from "../../lib/values";
import { Badge, Facts, Loaded } from "../../ui/feedback";
import type { Outcome } from "../run";
import type { TabSession } from "../session";

const FACT = /^(Engine|Rows|Time[\w ]*): (.*)/;
/** The indent, the operation, its arguments, and a scan's counts. */
const STEP = /^( *)((?:[\w ]{1,12} join\b|\w+)?)(.*?)(?: \[(\d+ rows[^[]*)\])?$/s;

function groupDigits(text: string): string {
  return text.replace(/^\d+(?= |$)/, formatCount);
}

function Step({ line }: { line: string }) {
  const [, indent = "", operation, rest, counts] = STEP.exec(line) ?? [];
  return (
    <li
      className={indent ? "plan-step nested" : "plan-step"}
      style={{ marginLeft: indent.length * 11 }}
    >
      <strong>{operation}</strong>
      <code>{rest}</code>
      {counts?.split(", ").map((count) => (
        <Badge key={count} tone="good">
          {groupDigits(count)}
        </Badge>
      ))}
    </li>
  );
}

/** Shows the lines of EXPLAIN. */
export function PlanTree({ rows }: { rows: Value[][] }) {
  const lines = rows.map(([line = null]) => textOf(line));
  const facts = lines.map((line) => FACT.exec(line)).filter((match) => match !== null);
  return (
    <div className="scroll padded stack">
      <Facts
        facts={Object.fromEntries(
          facts.map(([, label = "", value = ""]) => [label, groupDigits(value)]),
        )}
      />
      <ul aria-label="Steps">
        {lines.map((line, index) => !FACT.test(line) && <Step key={index} line={line} />)}
      </ul>
    </div>
  );
}

/** Runs a result's query again, to measure it. */
export function MeasuredPlan({
  result: { queryId, text, database },
  session,
}: {
  result: Outcome;
  session: TabSession;
}) {
  const plan = useQuery({
    queryKey: ["plan", queryId, text],
    queryFn: async ({ signal }) =>
      runSql({ text: `EXPLAIN ANALYZE ${text}`, database, session: await session.id() }, signal),
    staleTime: Infinity,
  });
  return <Loaded query={plan}>{({ rows }) => <PlanTree rows={rows} />}</Loaded>;
}
