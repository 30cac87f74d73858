const grouped = new Intl.NumberFormat("en-US");
const compact = new Intl.NumberFormat("en-US", {
  notation: "compact",
  maximumSignificantDigits: 3,
});
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

export function formatCount(count: number | string): string {
  return grouped.format(BigInt(count));
}

/** "1 row", "2,000 rows". */
export function plural(count: number | string, noun: string): string {
  return `${formatCount(count)} ${noun}${Number(count) === 1 ? "" : "s"}`;
}

/** Three digits and a suffix, for axes and gauges. */
export function formatRoughly(value: number): string {
  return compact.format(value);
}

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${threeDigits.format(bytes / 1024 ** power)} ${units[power] ?? ""}`;
}

export function formatSeconds(seconds: number): string {
  if (seconds > 0 && seconds < 0.001) return `${threeDigits.format(seconds * 1e6)} µs`;
  if (seconds < 1) return `${threeDigits.format(seconds * 1000)} ms`;
  if (seconds < 60) return `${threeDigits.format(seconds)} s`;
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${Math.floor(seconds % 60)} s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days`;
}

/** "2024-01-31 10:00:00", in the browser's time zone. */
export function formatTime(epochMillis: number): string {
  // Swedish writes dates as ISO 8601 does.
  return new Date(epochMillis).toLocaleString("sv-SE");
}

export function percent(share: number): string {
  // Rounding must not turn "nearly all" into "all".
  return share > 0.999 && share < 1 ? ">99.9%" : `${threeDigits.format(share * 100)}%`;
}

/** How this platform writes the key that CodeMirror calls Mod. */
export const MOD_KEY = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
