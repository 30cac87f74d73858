import { useState } from "react";
import { suggestChart, type ChartChoice } from "../../charts/drawResult";
import { ResultChart } from "../../charts/ResultChart";
import { ResultGrid } from "../../grid/ResultGrid";
import { formatSeconds } from "../../lib/format";
import { Select, type Option } from "../../ui/Field";
import { Tabs } from "../../ui/Tabs";
import type { Run } from "../run";
import type { TabSession } from "../session";
import { DownloadMenu } from "./DownloadMenu";
import { countNotices, describeOutcome, Messages } from "./Messages";
import { MeasuredPlan, PlanTree } from "./Plan";

type View = "rows" | "chart" | "plan" | "messages";

const HAS_NO_PLAN = /^(explain|show|desc|describe|set)\b/i;

/** A choice that lasts only as long as what it was made for. */
function useChoiceFor<T>(subject: string | number) {
  const [made, setMade] = useState<{ subject: string | number; choice: T }>();
  return [
    made?.subject === subject ? made.choice : undefined,
    (choice: T) => setMade({ subject, choice }),
  ] as const;
}

export function Results({ run, session, name }: { run: Run; session: TabSession; name: string }) {
  const results = run.outcomes.filter(({ columns }) => columns);
  const [chosenId, chooseResult] = useChoiceFor<number>(run.startedAt);
  const result = results.find(({ queryId }) => queryId === chosenId) ?? results.at(-1);
  const columns = result?.columns ?? [];
  const [chart, chooseChart] = useChoiceFor<ChartChoice>(JSON.stringify(columns));

  // A chart stays in view from one run to the next. A plan would run each query twice.
  const [likesChart, setLikesChart] = useState(false);
  const [chosenView, chooseView] = useChoiceFor<View>(run.startedAt);
  const stopped = run.state === "failed" || run.state === "cancelled";
  const usualView = stopped ? "messages" : likesChart ? "chart" : "rows";
  const view = result ? (chosenView ?? usualView) : "messages";

  const inView = view === "messages" ? undefined : result;
  const running = run.state === "running";
  const isPlan = columns.length === 1 && /^explain\b/i.test(result?.text ?? "");
  const notices = countNotices(run);
  const views: Option<View>[] = [];
  if (result) views.push(["rows", "Results"], ["chart", "Chart"]);
  if (result && run.language === "sql" && !running && !HAS_NO_PLAN.test(result.text))
    views.push(["plan", "Plan"]);
  views.push(["messages", notices > 0 ? `Messages (${notices})` : "Messages"]);
  const onView = (to: View) => {
    chooseView(to);
    setLikesChart(to === "chart");
  };

  return (
    <section className="fill" aria-label="Results" aria-busy={running}>
      <Tabs label="View" options={views} value={view} onChange={onView}>
        <div className="result-tools row push">
          {running ? (
            <span className="row muted" role="status">
              <span className="spinner" />
              {run.waiting ? "Waiting for its turn" : "Running"}{" "}
              {run.seconds >= 1 && formatSeconds(run.seconds)}
            </span>
          ) : (
            inView && <span className="muted clip">{describeOutcome(inView)}</span>
          )}
          {inView && results.length > 1 && (
            <Select
              label="Result"
              options={results.map(({ queryId }, index) => [queryId, `Result ${index + 1}`])}
              value={inView.queryId}
              onChange={chooseResult}
            />
          )}
          {inView && !running && !isPlan && (
            <DownloadMenu result={inView} {...{ session, name }} language={run.language} />
          )}
        </div>
      </Tabs>
      {view === "messages" && <Messages run={run} />}
      {result &&
        view === "rows" &&
        (isPlan ? (
          <PlanTree rows={result.rows} />
        ) : (
          <ResultGrid key={result.queryId} label="Rows" columns={columns} rows={result.rows} />
        ))}
      {result && view === "chart" && (
        <ResultChart
          columns={columns}
          rows={result.rows}
          choice={chart ?? suggestChart(columns)}
          onChange={chooseChart}
        />
      )}
      {result && view === "plan" && <MeasuredPlan result={result} session={session} />}
    </section>
  );
}
