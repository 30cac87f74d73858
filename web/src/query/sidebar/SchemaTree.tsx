import { useQuery } from "@tanstack/react-query";
import { ChevronDown, ChevronRight, TextCursorInput } from "lucide-react";
import { useState } from "react";
import { tablesQuery, useNameSpeller } from "../../api/catalog";
import type { Language } from "../../api/types";
import { KINDS, matches, wideEntry, type Entry } from "../../catalog/entries";
import { IconButton } from "../../ui/Button";
import { Loaded } from "../../ui/feedback";
import { SearchBox } from "../../ui/Field";

function TableNode({
  table,
  search,
  onPick,
}: {
  table: Entry;
  search: string;
  onPick: (name: string) => void;
}) {
  const [open, setOpen] = useState(false);
  const foundByColumn = !matches(table.name, search);
  const columns = table.columns.filter(({ name }) => !foundByColumn || matches(name, search));
  if (foundByColumn && columns.length === 0) return null;
  const expanded = open || foundByColumn;
  const Icon = KINDS[table.kind].icon;
  return (
    <li>
      <div className="side-row">
        <button
          className="side-item"
          aria-expanded={expanded}
          title={table.comment}
          onClick={() => setOpen(!open)}
        >
          {expanded ? <ChevronDown /> : <ChevronRight />}
          <Icon />
          <span className="clip">{table.name}</span>
        </button>
        <IconButton
          icon={TextCursorInput}
          label={`Insert ${table.name}`}
          onClick={() => onPick(table.name)}
        />
      </div>
      {expanded && (
        <ul className="schema-columns">
          {columns.map(({ name, type }) => (
            <li key={name}>
              <button
                className="side-item"
                title={`Insert ${name} (${type})`}
                onClick={() => onPick(name)}
              >
                <span className="clip">{name}</span>
                <small>{type.replace(/<.*/, "")}</small>
              </button>
            </li>
          ))}
        </ul>
      )}
    </li>
  );
}

interface SchemaTreeProps {
  database: string;
  language: Language;
  onInsert: (text: string) => void;
}

/** The tables that `language` can query. */
export function SchemaTree({ database, language, onInsert }: SchemaTreeProps) {
  const listing = useQuery(tablesQuery(database));
  const spell = useNameSpeller(language);
  const [search, setSearch] = useState("");
  return (
    <>
      <SearchBox label="Find a table or column" value={search} onChange={setSearch} />
      <Loaded query={listing}>
        {({ tables, wideTables }) => {
          const shown = language === "sql" ? tables : wideTables.map(wideEntry);
          if (shown.length === 0)
            return (
              <p className="side-note">
                No {language === "sql" ? "SQL" : "wide"} tables in “{database}”
              </p>
            );
          return (
            <ul className="side-list scroll">
              {shown.map((table) => (
                <TableNode
                  key={table.name}
                  table={table}
                  search={search}
                  onPick={(name) => onInsert(spell(name))}
                />
              ))}
            </ul>
          );
        }}
      </Loaded>
    </>
  );
}
