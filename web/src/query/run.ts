import type { Column, DoneEvent, Event, Language, Value } from "../api/types";

/** The most rows of a result that the page shows. A download has them all. */
export const MAX_ROWS = 100_000;

/** What one statement has given so far. */
export interface Outcome {
  queryId: number;
  text: string;
  /** That was current when it began. */
  database: string;
  columns?: Column[];
  rows: Value[][];
  printed: string;
  notices: string[];
  done?: DoneEvent;
}

/** One press of Run. */
export interface Run {
  startedAt: number;
  language: Language;
  database: string;
  state: "running" | "succeeded" | "failed" | "cancelled";
  /** Whether the server is holding it until other queries have finished. */
  waiting: boolean;
  seconds: number;
  outcomes: Outcome[];
  /** Set if a new session had to take the place of the tab's. */
  lostSession?: boolean;
  error?: Error;
}

function applyToOutcome(outcome: Outcome, event: Event): Outcome {
  switch (event.type) {
    case "columns":
      return { ...outcome, columns: event.columns };
    case "rows":
      return { ...outcome, rows: outcome.rows.concat(event.rows) };
    case "text":
      return { ...outcome, printed: outcome.printed + event.text };
    case "notice":
      return { ...outcome, notices: [...outcome.notices, event.text] };
    case "done":
      return { ...outcome, done: event };
    default:
      return outcome;
  }
}

export function applyEvent(run: Run, event: Event): Run {
  if (event.type === "progress")
    return { ...run, seconds: event.seconds, waiting: event.stage === "waiting" };
  if (event.type === "statement") {
    const outcome = {
      queryId: event.id,
      text: event.text,
      database: run.database,
      rows: [],
      printed: "",
      notices: [],
    };
    return { ...run, outcomes: [...run.outcomes, outcome] };
  }
  const last = run.outcomes.at(-1);
  if (!last) return run;
  return {
    ...run,
    database: event.type === "done" ? event.database : run.database,
    outcomes: run.outcomes.with(-1, applyToOutcome(last, event)),
  };
}
