import { queryOptions } from "@tanstack/react-query";
import { runSql } from "../api/events";
import { call, path } from "../api/http";
import type { TableDetail, WideTableDetail, WideTableName } from "../api/types";

export type TableName = WideTableName;

export function detailQuery({ database, name }: TableName) {
  return queryOptions({
    queryKey: ["data", "table", database, name],
    queryFn: () => call<TableDetail>("GET", path`/v1/databases/${database}/tables/${name}`),
  });
}

export function wideDetailQuery({ database, name }: TableName) {
  return queryOptions({
    queryKey: ["data", "wide-table", database, name],
    queryFn: () =>
      call<WideTableDetail>("GET", path`/v1/databases/${database}/wide-tables/${name}`),
  });
}

/** A statement's rows. Leaving the page cancels it, and forgets them. */
export function sqlQuery(text: string) {
  return queryOptions({
    queryKey: ["data", "sql", text],
    queryFn: ({ signal }) => runSql({ text }, signal),
    gcTime: 0,
  });
}
