import { useQuery } from "@tanstack/react-query";
import { call } from "../api/http";
import type { Status } from "../api/types";
import type { Axis, Drawing } from "../charts/drawing";
import { Plot } from "../charts/Plot";
import { formatBytes, formatCount, formatRoughly, formatSeconds } from "../lib/format";
import { Badge, ErrorNotice, Loading } from "../ui/feedback";
import { List, Section } from "../ui/List";
import { PageHead } from "../ui/PageHead";
import { intervalBetween } from "./rates";
import { RunningQueries } from "./RunningQueries";
import "./status.css";

const WINDOW_MILLIS = 120_000;
const MEBIBYTE = 2 ** 20;

/** The readings of the last two minutes, oldest first. */
function useReadings() {
  return useQuery({
    queryKey: ["status"],
    queryFn: async ({ client, queryKey, signal }) => {
      const now = await call<Status>("GET", "/v1/status", { signal });
      const earlier = client.getQueryData<Status[]>(queryKey) ?? [];
      // A restart sets the counters back to zero.
      const kept = earlier.filter(
        ({ time, startTime }) =>
          startTime === now.startTime && time < now.time && time >= now.time - WINDOW_MILLIS,
      );
      return [...kept, now];
    },
    refetchInterval: 1000,
  });
}

interface GaugeProps<T> {
  title: string;
  figure: string;
  now: number;
  samples: T[];
  series: Record<string, (sample: T) => number>;
  y: Axis;
}

function Gauge<T extends { time: number }>({
  title,
  figure,
  now,
  samples,
  series,
  y,
}: GaugeProps<T>) {
  // The axis grows in steps, so that the first readings are not squeezed into a corner.
  const span = Math.max(Math.ceil((now - (samples[0]?.time ?? now)) / 20_000), 1) * 20;
  const drawing: Drawing = {
    kind: "line",
    series: Object.entries(series).map(([name, of]) => ({
      name,
      points: samples.map((sample) => ({ x: (sample.time - now) / 1000, y: of(sample) })),
    })),
    x: {
      min: -span,
      max: 0,
      step: span / 2,
      format: (seconds) => (seconds === 0 ? "now" : `${Math.round(-seconds)} s ago`),
    },
    y: { min: 0, ...y },
  };
  return (
    <figure className="card gauge">
      <figcaption>
        <h2>{title}</h2>
        <strong>{figure}</strong>
      </figcaption>
      <Plot label={title} drawing={drawing} />
    </figure>
  );
}

function Gauges({ readings, latest }: { readings: Status[]; latest: Status }) {
  const intervals = readings
    .slice(1)
    .map((reading, index) => intervalBetween(readings[index] ?? reading, reading));
  const { requestsPerSecond = 0, meanSeconds = NaN } = intervals.at(-1) ?? {};
  return (
    <div className="gauges">
      <Gauge
        title="Throughput"
        figure={`${formatRoughly(requestsPerSecond)} requests/s`}
        now={latest.time}
        samples={intervals}
        series={{ Requests: (at) => at.requestsPerSecond, Failures: (at) => at.failuresPerSecond }}
        y={{ format: formatRoughly }}
      />
      <Gauge
        title="Latency"
        figure={Number.isNaN(meanSeconds) ? "Idle" : formatSeconds(meanSeconds)}
        now={latest.time}
        samples={intervals}
        series={{
          Mean: (at) => at.meanSeconds * 1000,
          "99% within": (at) => at.slowSeconds * 1000,
        }}
        y={{ format: (millis) => formatSeconds(millis / 1000) }}
      />
      <Gauge
        title="Memory"
        figure={formatBytes(latest.residentBytes)}
        now={latest.time}
        samples={readings}
        series={{ Resident: (at) => at.residentBytes / MEBIBYTE }}
        y={{ format: (mebibytes) => formatBytes(mebibytes * MEBIBYTE) }}
      />
    </div>
  );
}

export function StatusPage() {
  const { data: readings = [], error } = useReadings();
  const latest = readings.at(-1);
  if (!latest && !error) return <Loading />;
  const facts = latest && {
    Version: latest.version,
    "Up for": formatSeconds(Math.round((latest.time - latest.startTime) / 1000)),
    Connections: formatCount(latest.connections),
    "Memory setting": formatBytes(latest.memoryLimitBytes),
  };
  return (
    <div className="scroll">
      <div className="document">
        <PageHead
          title="Status"
          badge={<Badge tone={error ? "error" : "good"}>{error ? "No reading" : "Live"}</Badge>}
          facts={facts}
        />
        <ErrorNotice error={error} />
        {latest && (
          <>
            <Gauges readings={readings} latest={latest} />
            <RunningQueries />
            <Section title="Since the server started">
              <List
                label="Requests by protocol"
                items={latest.traffic}
                columns={[
                  { title: "Protocol", cell: ({ protocol }) => protocol },
                  {
                    title: "Requests",
                    look: "number",
                    cell: ({ requests }) => formatCount(requests),
                  },
                  {
                    title: "Failures",
                    look: "number",
                    cell: ({ failures }) => formatCount(failures),
                  },
                  {
                    title: "Mean time",
                    look: "number",
                    cell: ({ seconds, requests }) =>
                      requests > 0 && formatSeconds(seconds / requests),
                  },
                ]}
              />
            </Section>
          </>
        )}
      </div>
    </div>
  );
}
