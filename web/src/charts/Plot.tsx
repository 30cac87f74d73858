import {
  BarController,
  BarElement,
  CategoryScale,
  Chart,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
} from "chart.js";
import { useEffect, useRef } from "react";
import { token, useTheme } from "../lib/theme";
import { configure, type Drawing } from "./drawing";
import "./charts.css";

Chart.register(
  BarController,
  BarElement,
  CategoryScale,
  Filler,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  ScatterController,
  Tooltip,
);

/** A chart that fills its parent, and follows `drawing` as that changes. */
export function Plot({ label, drawing }: { label: string; drawing: Drawing }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const chart = useRef<Chart>(null);
  const { theme } = useTheme();

  useEffect(() => {
    if (!canvas.current) return;
    Chart.defaults.font.family = token("font");
    const made = new Chart(canvas.current, {
      type: drawing.kind,
      data: { datasets: [] },
    });
    chart.current = made;
    return () => made.destroy();
  }, [drawing.kind]);

  useEffect(() => {
    if (!chart.current) return;
    Object.assign(chart.current, configure(drawing));
    chart.current.update();
  }, [drawing, theme]);

  return (
    <div className="plot">
      <canvas ref={canvas} role="img" aria-label={label} />
    </div>
  );
}
