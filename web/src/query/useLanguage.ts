import { useQueries, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useMemo } from "react";
import { tablesQuery, useDatabaseNames, useNameSpeller, wordsQuery } from "../api/catalog";
import type { Tables } from "../api/types";
import { wideEntry } from "../catalog/entries";
import { liveLanguage, type Schema } from "../editor/language";
import type { QueryText } from "./drafts";

function dataOf(results: UseQueryResult<Tables>[]) {
  return results.map(({ data }) => data);
}

/** The editor's knowledge of the current database, and of any other that the text names. */
export function useLanguage({ language, database, text }: QueryText) {
  const { data: words } = useQuery(wordsQuery);
  const spell = useNameSpeller(language);
  const named = useDatabaseNames().filter((name) => text.includes(`${name}.`));
  // As text, so that the memo sees the same list as the same.
  const prefixes = ["", ...named.map((name) => `${name}.`)].join("\n");
  const listings = useQueries({ queries: [database, ...named].map(tablesQuery), combine: dataOf });

  return useMemo(() => {
    const schema: Schema = Object.fromEntries(
      prefixes.split("\n").flatMap((prefix, index) => {
        const listing = listings[index];
        const tables = language === "sql" ? listing?.tables : listing?.wideTables.map(wideEntry);
        return tables?.map(({ name, columns }) => [prefix + name, columns] as const) ?? [];
      }),
    );
    return liveLanguage(language, words, schema, spell);
  }, [language, words, prefixes, listings, spell]);
}
