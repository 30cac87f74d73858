import { ChartColumn } from "lucide-react";
import { useMemo } from "react";
import type { Rows } from "../api/events";
import { plural } from "../lib/format";
import { Badge, Empty } from "../ui/feedback";
import { SelectField, type Option } from "../ui/Field";
import { Segments } from "../ui/Tabs";
import { drawResult, MAX_ROWS, numericColumns, type ChartChoice } from "./drawResult";
import { Plot } from "./Plot";

const KINDS = [
  ["bar", "Bar"],
  ["line", "Line"],
  ["scatter", "Scatter"],
] as const;

interface ResultChartProps extends Rows {
  choice: ChartChoice;
  onChange: (choice: ChartChoice) => void;
}

export function ResultChart({ columns, rows, choice, onChange }: ResultChartProps) {
  const drawing = useMemo(() => drawResult({ columns, rows }, choice), [columns, rows, choice]);
  const numeric = numericColumns(columns);
  if (numeric.length === 0 || rows.length === 0) {
    return (
      <Empty icon={ChartColumn} title="Nothing to chart">
        A chart needs rows with a numeric column, such as a count for each group.
      </Empty>
    );
  }

  const all = columns.map(({ name }, index): Option<number> => [index, name]);
  const ys: Option<ChartChoice["y"]>[] = all.filter(([index]) => numeric.includes(index));
  if (numeric.length > 1) ys.push(["all", "All numbers"]);
  const splits: Option<number | undefined>[] = [[undefined, "None"], ...all];
  const change = (part: Partial<ChartChoice>) => onChange({ ...choice, ...part });
  return (
    <div className="fill">
      <div className="toolbar chart-settings">
        <Segments
          label="Kind of chart"
          options={KINDS}
          value={choice.kind}
          onChange={(kind) => change({ kind })}
        />
        <SelectField
          inline
          label="X"
          options={all}
          value={choice.x}
          onChange={(x) => change({ x })}
        />
        <SelectField
          inline
          label="Y"
          options={ys}
          value={choice.y}
          onChange={(y) => change({ y })}
        />
        {choice.y !== "all" && (
          <SelectField
            inline
            label="Series"
            options={splits}
            value={choice.split}
            onChange={(split) => change({ split })}
          />
        )}
        {rows.length > MAX_ROWS[choice.kind] && (
          <Badge tone="warning">Only the first {plural(MAX_ROWS[choice.kind], "row")}</Badge>
        )}
        {drawing.omittedSeries > 0 && (
          <Badge tone="warning">{drawing.omittedSeries} more series not shown</Badge>
        )}
      </div>
      <Plot
        label={`${choice.kind} chart of ${drawing.series.map(({ name }) => name).join(", ")} by ${drawing.x.title ?? ""}`}
        drawing={drawing}
      />
    </div>
  );
}
