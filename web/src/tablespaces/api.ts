import { queryOptions } from "@tanstack/react-query";
import { refreshData } from "../api/cache";
import type { Rows } from "../api/events";
import { path, send, type SendOptions } from "../api/http";
import type {
  SploutContents,
  SploutDeployInfo,
  SploutDeployment,
  SploutNode,
  SploutQueryRequest,
  SploutStatus,
  SploutTablespace,
  Value,
} from "../api/types";
import { parseExactly, type ExactNumber } from "./exact";

type Versioned<T> = Omit<T, "version"> & { version: ExactNumber };

export type Tablespace = Versioned<SploutTablespace>;
export type Contents = Versioned<SploutContents>;
export type Deployment = Versioned<SploutDeployment> & { state: "ongoing" | "finished" | "failed" };

interface Overview {
  dNodes: Record<string, SploutNode>;
  tablespaceMap: Record<string, Tablespace>;
}

async function ask<T>(...request: Parameters<typeof send>): Promise<T> {
  return parseExactly(await (await send(...request)).text(), (key) => key === "version") as T;
}

/** Deploys change what is served while nobody is asking, so these keep looking. */
function watched<T>(route: string) {
  return queryOptions({
    queryKey: ["data", "tablespaces", route],
    queryFn: ({ signal }) => ask<T>("GET", route, { signal }),
    refetchInterval: 2000,
  });
}

export const overviewQuery = watched<Overview>("/overview");

export const deploymentsQuery = queryOptions({
  ...watched<Record<`${Deployment["state"]}Deployments`, Versioned<SploutDeployment>[]>>(
    "/deployments",
  ),
  select: (lists): Deployment[] =>
    newestFirst(
      (["ongoing", "finished", "failed"] as const).flatMap((state) =>
        lists[`${state}Deployments`].map((deployment) => ({ ...deployment, state })),
      ),
    ),
});

export function versionsQuery(name: string) {
  return queryOptions({
    ...watched<Record<string, Tablespace>>(path`/tablespace/${name}/versions`),
    select: (versions) => newestFirst(Object.values(versions)),
  });
}

/** Null if the version is no longer kept. */
export function contentsQuery(name: string, version: ExactNumber) {
  const route = path`/tablespace/${name}/contents?version=${version.rawJSON}`;
  return queryOptions({
    queryKey: ["contents", route],
    queryFn: () => ask<Contents | null>("GET", route),
    staleTime: Infinity,
  });
}

function newestFirst<T extends { version: ExactNumber }>(items: T[]): T[] {
  return items.sort((a, b) => Number(BigInt(b.version.rawJSON) - BigInt(a.version.rawJSON)));
}

/** Splout reports a failure in the body of a reply whose HTTP status is 200. */
async function change(...request: Parameters<typeof send>): Promise<void> {
  const reply = await ask<SploutStatus | SploutDeployInfo>(...request);
  await refreshData();
  if ("status" in reply && reply.status === "ERROR") throw new Error(reply.statusMessage);
  if ("error" in reply && reply.error !== null) throw new Error(reply.error);
}

export function deploy(tablespace: string, folder: string) {
  return change("POST", "/deploy", { body: [{ tablespace, data_uri: folder }] });
}

export function cancelDeployment(version: ExactNumber) {
  return change("GET", path`/canceldeployment?version=${version.rawJSON}`);
}

export function switchVersion(tablespace: string, version: ExactNumber) {
  return change("POST", "/rollback", { body: [{ tablespace, version }] });
}

export function dropTablespace(name: string) {
  return change("DELETE", path`/tablespace/${name}`);
}

type Field = string | ExactNumber | null;

interface QueryReply {
  error: string | null;
  columns: string[];
  result: Record<string, Field>[];
  shard: ExactNumber | null;
  millis: ExactNumber;
}

export interface Answer extends Rows {
  /** Undefined if all were asked. */
  partition?: string;
  seconds: number;
  /** Whether columns were lost, as a reply keeps only one for each label. */
  repeatsLabel: boolean;
}

/** SQLite's columns have no types, only their values do. */
function typeOf(fields: Field[]): string {
  if (fields.some((field) => typeof field === "string")) return "string";
  const numbers = fields.filter((field) => typeof field === "object" && field !== null);
  if (numbers.length === 0) return "";
  return numbers.every(({ rawJSON }) => /^-?\d+$/.test(rawJSON)) ? "bigint" : "double";
}

function valueOf(field: Field = null): Value {
  return typeof field === "string" || field === null ? field : field.rawJSON;
}

/** With neither `key` nor `partition`, every partition is asked. */
export async function queryTablespace(
  name: string,
  request: SploutQueryRequest,
  signal: SendOptions["signal"],
): Promise<Answer> {
  const response = await send("POST", path`/query/${name}`, {
    body: { ...request, columns: true },
    signal,
  });
  const { error, columns, result, shard, millis } = parseExactly(
    await response.text(),
    () => true,
  ) as QueryReply;
  if (error !== null) throw new Error(error);
  const labels = [...new Set(columns)];
  return {
    columns: labels.map((label) => ({
      name: label,
      type: typeOf(result.map((row) => row[label] ?? null)),
    })),
    rows: result.map((row) => labels.map((label) => valueOf(row[label]))),
    partition: shard?.rawJSON,
    seconds: Number(millis.rawJSON) / 1000,
    repeatsLabel: labels.length < columns.length,
  };
}
