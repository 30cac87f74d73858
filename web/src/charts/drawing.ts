import type { ChartConfiguration, TooltipItem } from "chart.js";
import { token } from "../lib/theme";

export type ChartKind = "bar" | "line" | "scatter";

/** With `categories`, x is an index into them. A y of NaN is a gap. */
export interface Point {
  x: number;
  y: number;
  /** The exact value, where `y` only comes close. */
  text?: string;
}

export interface Axis {
  title?: string;
  format?: (value: number) => string;
  min?: number;
  max?: number;
  step?: number;
}

export interface Drawing {
  kind: ChartKind;
  series: { name: string; points: Point[] }[];
  categories?: string[];
  x: Axis;
  y: Axis;
}

/** As many as tokens.css has. */
export const SERIES_COLOURS = 8;

/** No line leads to such a point, so only a dot would show it. */
function standsAlone(points: Point[], index: number): boolean {
  return [points[index - 1], points[index + 1]].every((point) => Number.isNaN(point?.y ?? NaN));
}

function scale({ title, format, min, max, step }: Axis, gridLines: boolean, maxRotation: number) {
  const color = token("muted");
  return {
    min,
    max,
    title: { display: title !== undefined, text: title, color },
    grid: { display: gridLines, color: token("line"), drawTicks: false },
    border: { color: token("line-strong"), display: !gridLines },
    ticks: {
      color,
      padding: 6,
      autoSkipPadding: 6,
      maxRotation,
      stepSize: step,

      ...(format && { callback: (value: number | string) => format(Number(value)) }),
    },
  };
}

/** Says `drawing` in Chart.js's terms, in the colours of the present theme. */
export function configure({
  kind,
  series,
  categories,
  x,
  y,
}: Drawing): Pick<ChartConfiguration, "data" | "options"> {
  const pointOf = (item: TooltipItem<ChartKind>) => item.raw as Point;
  const datasets = series.map(({ name, points }, index) => {
    const colour = token(`series-${index % SERIES_COLOURS}`);
    const isArea = kind === "line" && series.length === 1;
    return {
      label: name,
      data: points,
      borderColor: colour,
      backgroundColor: colour + (isArea ? "1c" : kind === "scatter" ? "99" : ""),
      fill: isArea,
      borderWidth: kind === "line" ? 1.75 : 0,
      pointRadius:
        kind === "scatter"
          ? 3
          : ({ dataIndex }: { dataIndex: number }) => (standsAlone(points, dataIndex) ? 2 : 0),
      borderRadius: 3,
      maxBarThickness: 56,
    };
  });
  return {
    data: { labels: categories, datasets },
    options: {
      animation: false,
      parsing: false,
      maintainAspectRatio: false,
      interaction: { mode: "nearest", axis: kind === "scatter" ? "xy" : "x", intersect: false },
      scales: {
        x: {
          type: categories ? "category" : "linear",
          bounds: kind === "line" ? "data" : "ticks",
          ...scale(x, kind === "scatter", categories ? 45 : 0),
        },
        y: { type: "linear", beginAtZero: kind === "bar", ...scale(y, true, 0) },
      },
      plugins: {
        legend: {
          display: series.length > 1,
          align: "end",
          labels: { color: token("muted"), boxWidth: 9, boxHeight: 9 },
        },
        tooltip: {
          boxPadding: 4,
          callbacks: {
            title: ([item]: TooltipItem<ChartKind>[]) => {
              const at = item ? pointOf(item).x : NaN;
              return categories?.[at] ?? x.format?.(at) ?? String(at);
            },
            label: (item: TooltipItem<ChartKind>) => {
              const { y: value, text } = pointOf(item);
              return `${item.dataset.label ?? ""}: ${text ?? y.format?.(value) ?? value}`;
            },
          },
        },
      },
    },
  };
}
