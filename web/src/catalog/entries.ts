import { Eye, FolderOpen, Layers, Rows3, Table2, type LucideIcon } from "lucide-react";
import type { Column, TableEntry, Tables, WideTableEntry } from "../api/types";
import { href } from "../lib/route";

export type Kind = TableEntry["kind"] | "wide";

export const KINDS: Record<Kind, { label: string; icon: LucideIcon }> = {
  managed: { label: "Managed", icon: Table2 },
  mapped: { label: "Wide, mapped", icon: Rows3 },
  wide: { label: "Wide", icon: Rows3 },
  external: { label: "External", icon: FolderOpen },
  view: { label: "View", icon: Eye },
  tablespace: { label: "Tablespace", icon: Layers },
};

/** A table of any kind, for a listing. */
export interface Entry {
  name: string;
  kind: Kind;
  comment: string;
  /** A wide table's are its families. */
  columns: Column[];
}

export function wideEntry({ name, families }: WideTableEntry): Entry {
  const columns = families.map((family) => ({ name: family.name, type: "family" }));
  return { name, kind: "wide", comment: "", columns };
}

/** By name. A wide table that is mapped under its own name is listed once, as that mapping. */
export function listEntries(database: string, { tables, wideTables }: Tables): Entry[] {
  const mapped = new Set(
    tables
      .filter(({ name, wideTable }) => wideTable?.database === database && wideTable.name === name)
      .map(({ name }) => name),
  );
  const unmapped = wideTables.filter(({ name }) => !mapped.has(name)).map(wideEntry);
  return [...tables, ...unmapped].sort((a, b) => a.name.localeCompare(b.name));
}

export function matches(name: string, search: string): boolean {
  return name.toLowerCase().includes(search.trim().toLowerCase());
}

export function tableHref(database: string, { name, kind }: Pick<Entry, "name" | "kind">): string {
  return href("tables", database, kind === "wide" ? "wide" : "sql", name);
}
