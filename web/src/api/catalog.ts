import { queryOptions, useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { quoteHqlName, spellName } from "../lib/values";
import { call, path } from "./http";
import type { DatabaseEntry, Language, Tables, Words } from "./types";

export const databasesQuery = queryOptions({
  queryKey: ["data", "databases"],
  queryFn: () => call<DatabaseEntry[]>("GET", "/v1/databases"),
  refetchOnWindowFocus: true,
});

export function tablesQuery(database: string) {
  return queryOptions({
    queryKey: ["data", "tables", database],
    queryFn: () => call<Tables>("GET", path`/v1/databases/${database}/tables`),
    refetchOnWindowFocus: true,
  });
}

export const wordsQuery = queryOptions({
  queryKey: ["words"],
  queryFn: () => call<Words>("GET", "/v1/words"),
  staleTime: Infinity,
});

export function useDatabaseNames(): string[] {
  const { data } = useQuery(databasesQuery);
  return useMemo(() => data?.map(({ name }) => name) ?? [], [data]);
}

/** Where to start: `default`, unless the user may not read it. */
export function useHomeDatabase(): string {
  const names = useDatabaseNames();
  return names.includes("default") ? "default" : (names[0] ?? "default");
}

/** Gives a function that writes a name into a query, with quotes only where they are needed. */
export function useNameSpeller(language: Language): (name: string) => string {
  const { data } = useQuery(wordsQuery);
  return useMemo(() => {
    if (language === "hql") return quoteHqlName;
    const keywords = new Set(data?.sqlKeywords.map((word) => word.toLowerCase()));
    return (name) => spellName(name, keywords);
  }, [data, language]);
}
