import { infiniteQueryOptions, queryOptions } from "@tanstack/react-query";
import { refreshData } from "../api/cache";
import { call, path, send } from "../api/http";
import type {
  Bytes,
  Cell,
  DeleteRequest,
  PutRequest,
  RowPage,
  ScanRequest,
  VersionsRequest,
} from "../api/types";

const PAGE_ROWS = 200;
export const MAX_VERSIONS = 100;

export type CellName = Omit<VersionsRequest, "limit">;

/** The requests for one wide table's cells. */
export function cellsOf(database: string, table: string) {
  const route = path`/v1/databases/${database}/wide-tables/${table}`;
  const change = async (verb: string, body: object) => {
    await send("POST", `${route}/${verb}`, { body });
    await refreshData();
  };
  return {
    rows: (prefix: Bytes) =>
      infiniteQueryOptions({
        queryKey: ["data", "rows", route, prefix],
        initialPageParam: undefined as Bytes | undefined,
        queryFn: ({ pageParam, signal }) => {
          const body: ScanRequest = { prefix, start: pageParam, limit: PAGE_ROWS };
          return call<RowPage>("POST", `${route}/scan`, { body, signal });
        },
        getNextPageParam: ({ next }) => next,
        gcTime: 0,
      }),
    versions: (cell: CellName) =>
      queryOptions({
        queryKey: ["data", "versions", route, cell],
        queryFn: ({ signal }) =>
          call<Cell[]>("POST", `${route}/versions`, {
            body: { ...cell, limit: MAX_VERSIONS },
            signal,
          }),
        gcTime: 0,
      }),
    put: (request: PutRequest) => change("put", request),
    remove: (request: DeleteRequest) => change("delete", request),
  };
}

export type Cells = ReturnType<typeof cellsOf>;
