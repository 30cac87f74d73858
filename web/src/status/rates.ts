import type { Status } from "../api/types";

/** What happened between two readings of the server's counters. */
export interface Interval {
  time: number;
  requestsPerSecond: number;
  failuresPerSecond: number;
  /** NaN if there was no request. */
  meanSeconds: number;
  /** The bound of the histogram's bucket that holds the 99th percentile. */
  slowSeconds: number;
}

function total({ traffic }: Status, part: (protocol: Status["traffic"][number]) => number): number {
  return traffic.reduce((sum, protocol) => sum + part(protocol), 0);
}

export function intervalBetween(before: Status, after: Status): Interval {
  const growth = (part: Parameters<typeof total>[1]) => total(after, part) - total(before, part);
  const elapsed = (after.time - before.time) / 1000;
  const requests = growth((protocol) => protocol.requests);
  let within = 0;
  const bound = after.latencyBounds.find(
    (_, index) => (within += growth(({ buckets }) => buckets[index] ?? 0)) >= requests * 0.99,
  );
  return {
    time: after.time,
    requestsPerSecond: requests / elapsed,
    failuresPerSecond: growth((protocol) => protocol.failures) / elapsed,
    meanSeconds: growth((protocol) => protocol.seconds) / requests,
    slowSeconds: requests > 0 ? (bound ?? NaN) : NaN,
  };
}
