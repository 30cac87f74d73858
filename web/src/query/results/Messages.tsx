import { formatSeconds, plural } from "../../lib/format";
import { ErrorNotice, Notice } from "../../ui/feedback";
import type { Outcome, Run } from "../run";

/** Of a long script, the last statements are listed, and those with something to say. */
const LAST_LISTED = 200;

export function describeOutcome({ columns, rows, done }: Outcome): string {
  if (!done) return columns ? `Stopped after ${plural(rows.length, "row")}` : "Not finished";
  const time = formatSeconds(done.seconds);
  if (columns) return `${done.truncated ? "First " : ""}${plural(done.rows, "row")} in ${time}`;
  if (done.rowsAffected === undefined) return `Done in ${time}`;
  return `${plural(done.rowsAffected, "row")} changed in ${time}`;
}

export function countNotices({ outcomes, lostSession }: Run): number {
  return outcomes.reduce(
    (count, { notices, printed }) => count + notices.length + (printed ? 1 : 0),
    lostSession ? 1 : 0,
  );
}

export function Messages({ run }: { run: Run }) {
  const { outcomes } = run;
  const listed = outcomes.filter(
    ({ notices, printed }, index) =>
      index >= outcomes.length - LAST_LISTED || notices.length > 0 || printed !== "",
  );
  const unfinished = {
    running: "Running",
    failed: "Failed",
    cancelled: "Cancelled",
    succeeded: "",
  }[run.state];
  return (
    <div className="scroll padded stack messages">
      <ErrorNotice error={run.error} />
      {run.state === "cancelled" && <Notice tone="warning">The query was cancelled.</Notice>}
      {run.lostSession && (
        <Notice tone="warning">
          This tab's session had ended, so its settings and temporary tables are gone.
        </Notice>
      )}
      {run.state === "succeeded" && outcomes.length === 0 && (
        <p className="muted">There was no statement to run.</p>
      )}
      {listed.length < outcomes.length && (
        <p className="muted">
          {plural(outcomes.length - listed.length, "earlier statement")} succeeded.
        </p>
      )}
      {listed.map((outcome, index) => (
        <div key={index} className="stack">
          <div className="row">
            <code className="clip muted">{outcome.text.slice(0, 300)}</code>
            <span className={outcome.done ? "push outcome" : "push outcome muted"}>
              {outcome.done ? describeOutcome(outcome) : unfinished}
            </span>
          </div>
          {outcome.printed && <pre>{outcome.printed}</pre>}
          {outcome.notices.length > 0 && <Notice>{outcome.notices.join("\n")}</Notice>}
        </div>
      ))}
    </div>
  );
}
