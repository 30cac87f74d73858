import { queryOptions, useQuery } from "@tanstack/react-query";
import { call } from "./http";
import type { Identity } from "./types";

export const identityQuery = queryOptions({
  queryKey: ["identity"],
  queryFn: () => call<Identity>("GET", "/v1/login"),
  staleTime: Infinity,
});

export function useUser(): string {
  return useQuery(identityQuery).data?.user ?? "";
}

const RIGHTS = ["read", "write", "admin"] as const;

/** Whether to offer what takes `right`. It is the server that enforces it. */
export function useRight(right: (typeof RIGHTS)[number], database: string): boolean {
  const grants = useQuery(identityQuery).data?.grants ?? {};
  return [grants["*"], grants[database]].some(
    (held) => held !== undefined && RIGHTS.indexOf(held) >= RIGHTS.indexOf(right),
  );
}
