import { ifNotIn, type Completion, type CompletionSource } from "@codemirror/autocomplete";
import {
  keywordCompletionSource,
  schemaCompletionSource,
  SQLDialect,
  SQLite,
  type SQLNamespace,
} from "@codemirror/lang-sql";
import type { Extension } from "@codemirror/state";
import type { Column, Language, Words } from "../api/types";

/** The columns of each table. */
export type Schema = Record<string, readonly Column[]>;

const HIVE_TYPES =
  "array bigint binary boolean char date decimal double float int integer map smallint string struct timestamp tinyint uniontype varchar";

function dialectOf(language: Language, words: Words | undefined): SQLDialect {
  const joined = (list: string[] = []) => list.join(" ").toLowerCase();
  const strings = {
    backslashEscapes: true,
    doubleQuotedStrings: true,
    caseInsensitiveIdentifiers: true,
  };
  if (language === "hql") {
    return SQLDialect.define({
      ...strings,
      keywords: joined(words?.hqlKeywords),
      hashComments: true,
    });
  }
  return SQLDialect.define({
    ...strings,
    keywords: joined(words?.sqlKeywords),
    types: HIVE_TYPES,
    identifierQuotes: "`",
  });
}

function columnCompletion({ name, type }: Column, spell: (name: string) => string): Completion {
  return { label: name, apply: spell(name), detail: type.replace(/<.*/, ""), boost: 2 };
}

/** Offers functions, and the columns of the tables that the text names. */
function unqualifiedNames(
  schema: Schema,
  functions: string[],
  spell: (name: string) => string,
): CompletionSource {
  const calls = functions
    .filter((name) => /^\w+$/.test(name))
    .map((label): Completion => ({ label, detail: "function", boost: -1 }));
  return ifNotIn(["String", "LineComment", "BlockComment", "QuotedIdentifier"], (context) => {
    const word = context.matchBefore(/\.?\w*/);
    if (!word || word.text.startsWith(".") || /^\d/.test(word.text)) return null;
    if (word.text === "" && !context.explicit) return null;
    const named = new Set(context.state.doc.toString().toLowerCase().split(/\W+/));
    const columns = Object.entries(schema)
      .filter(([table]) => named.has(table.toLowerCase().split(".").at(-1) ?? ""))
      .flatMap(([, list]) => list.map((column) => columnCompletion(column, spell)));
    return { from: word.from, options: [...columns, ...calls], validFor: /^\w*$/ };
  });
}

function support(
  dialect: SQLDialect,
  schema: Schema,
  functions: string[],
  spell: (name: string) => string,
): Extension {
  const namespace: SQLNamespace = Object.fromEntries(
    Object.entries(schema).map(([table, columns]) => {
      const label = table.split(".").at(-1) ?? table;
      const self = { label, apply: spell(label), detail: "table", boost: 1 };
      return [table, { self, children: columns.map((column) => columnCompletion(column, spell)) }];
    }),
  );
  const sources = [
    keywordCompletionSource(dialect, true),
    schemaCompletionSource({ dialect, schema: namespace }),
    unqualifiedNames(schema, functions, spell),
  ];
  return [
    dialect.language,
    sources.map((autocomplete) => dialect.language.data.of({ autocomplete })),
  ];
}

/** Highlighting and completion. In `schema`, a table of another database is `database.table`. */
export function liveLanguage(
  language: Language,
  words: Words | undefined,
  schema: Schema,
  spell: (name: string) => string,
): Extension {
  const functions = language === "sql" ? (words?.sqlFunctions ?? []) : [];
  return support(dialectOf(language, words), schema, functions, spell);
}

/** The same for a tablespace, which is queried in SQLite's dialect. */
export function tablespaceLanguage(schema: Schema, spell: (name: string) => string): Extension {
  return support(SQLite, schema, [], spell);
}
