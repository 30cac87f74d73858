import { ApiError, send } from "./http";
import type { Column, Event, Script, Value } from "./types";

/** A browser ends a page that holds much more. */
const MAX_CHARACTERS = 250_000_000;

/** Posts `body`, and yields the events before `end`. An `error` event is thrown. */
export async function* streamEvents(
  route: string,
  body: object,
  signal?: AbortSignal,
): AsyncGenerator<Event> {
  const response = await send("POST", route, { body, signal });
  if (!response.body) throw new Error("The server sent no events.");
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let characters = 0;
  try {
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      characters += chunk.value.length;
      if (characters > MAX_CHARACTERS) {
        throw new Error("The rows are more than a page can hold. Ask for fewer, or download them.");
      }
      const lines = chunk.value.split("\n");
      lines[0] = unfinished + (lines[0] ?? "");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const event = JSON.parse(line) as Event;
        if (event.type === "end") return;
        if (event.type === "error") throw new ApiError(event.error);
        yield event;
      }
    }
  } finally {
    await reader.cancel();
  }
  throw new Error("The connection closed before the server had finished.");
}

export interface Rows {
  columns: Column[];
  rows: Value[][];
}

/** Runs one HiveQL statement to its end. */
export async function runSql(script: Script, signal?: AbortSignal): Promise<Rows> {
  const result: Rows = { columns: [], rows: [] };
  for await (const event of streamEvents("/v1/sql", { ...script, format: "events" }, signal)) {
    if (event.type === "columns") result.columns = event.columns;
    if (event.type === "rows") result.rows.push(...event.rows);
  }
  return result;
}
