import { useEffect, useRef, useState } from "react";
import { refreshData } from "../api/cache";
import { streamEvents } from "../api/events";
import { ApiError, path, send } from "../api/http";
import type { Script } from "../api/types";
import type { QueryText } from "./drafts";
import { useHistory } from "./history";
import { applyEvent, MAX_ROWS, type Run } from "./run";
import { TabSession } from "./session";

/** Runs one tab's scripts, one at a time, and shows their results as they arrive. */
export function useRun() {
  const [run, setRun] = useState<Run>();
  const [session] = useState(() => new TabSession());
  const request = useRef<AbortController>(null);
  const killed = useRef<number>(null);
  const history = useHistory();

  useEffect(() => {
    window.addEventListener("pagehide", session.close);
    return () => {
      window.removeEventListener("pagehide", session.close);
      request.current?.abort();
      session.close();
    };
  }, [session]);

  /** Resolves with the finished run, or with nothing if another is still going. */
  const start = async ({ language, database, text }: QueryText): Promise<Run | undefined> => {
    if (request.current) return undefined;
    const { signal } = (request.current = new AbortController());
    let now: Run = {
      startedAt: Date.now(),
      language,
      database,
      state: "running",
      waiting: false,
      seconds: 0,
      outcomes: [],
    };
    const publish = (part: Partial<Run>) => setRun((now = { ...now, ...part }));
    const attempt = async () => {
      const script: Script = {
        text,
        database,
        session: await session.id(),
        maxRows: MAX_ROWS,
        format: "events",
      };
      for await (const event of streamEvents(`/v1/${language}`, script, signal))
        publish(applyEvent(now, event));
    };

    publish({});
    try {
      await attempt().catch((error: unknown) => {
        // Only a script of which nothing has run can be sent again.
        if (now.outcomes.length > 0 || !session.forgetIfExpired(error)) throw error;
        publish({ lostSession: true });
        return attempt();
      });
      publish({ state: "succeeded" });
    } catch (error) {
      const cancelled =
        signal.aborted || (error instanceof ApiError && error.detail.code === "cancelled");
      publish(cancelled ? { state: "cancelled" } : { state: "failed", error: error as Error });
    }
    request.current = null;
    const { startedAt } = now;
    history.record({
      language,
      database,
      text: text.trim(),
      ranAt: startedAt,
      seconds: (Date.now() - startedAt) / 1000,
      failed: now.state !== "succeeded",
    });
    if (now.outcomes.some(({ columns }) => !columns)) void refreshData();
    return now;
  };

  // Killing a statement keeps the stream open, to say whether it committed. Hanging up does not,
  // and is left for a second press.
  const cancel = () => {
    const controller = request.current;
    const hangUp = () => controller?.abort();
    const current = run?.outcomes.at(-1);
    if (!current || current.done || killed.current === current.queryId) {
      hangUp();
      return;
    }
    killed.current = current.queryId;
    send("DELETE", path`/v1/queries/${current.queryId}`).catch(hangUp);
  };

  return { run, session, start, cancel };
}
