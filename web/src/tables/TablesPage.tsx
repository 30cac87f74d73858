import { useQuery } from "@tanstack/react-query";
import { FileUp, LayoutList } from "lucide-react";
import { useState } from "react";
import { tablesQuery, useHomeDatabase } from "../api/catalog";
import { DatabaseSelect } from "../catalog/DatabaseSelect";
import { KINDS, listEntries, matches, tableHref, type Entry } from "../catalog/entries";
import { NoTables } from "../catalog/NoTables";
import { plural } from "../lib/format";
import { href, navigate } from "../lib/route";
import { Badge, Loaded } from "../ui/feedback";
import { SearchBox } from "../ui/Field";
import { List } from "../ui/List";
import { PageHead } from "../ui/PageHead";
import { WithSidebar } from "../ui/panes";
import { SideLink } from "../ui/SideLink";
import { SqlTableView } from "./SqlTableView";
import { WideTableView } from "./WideTableView";
import "./tables.css";

function Overview({ database, entries }: { database: string; entries: Entry[] }) {
  if (entries.length === 0) return <NoTables database={database} />;
  return (
    <div className="scroll">
      <div className="document">
        <PageHead title={database} badge={<Badge>{plural(entries.length, "table")}</Badge>}>
          <a className="button" href={href("import", database)}>
            <FileUp />
            Create a table from a file
          </a>
        </PageHead>
        <List
          label="Tables"
          items={entries}
          columns={[
            {
              title: "Name",
              look: "tight",
              cell: (entry) => <a href={tableHref(database, entry)}>{entry.name}</a>,
            },
            { title: "Kind", look: "tight", cell: ({ kind }) => KINDS[kind].label },
            {
              title: "Columns",
              look: "clip muted",
              cell: ({ columns }) => columns.map(({ name }) => name).join(", "),
            },
            {
              title: "Description",
              minor: true,
              look: "clip muted",
              cell: ({ comment }) => comment,
            },
          ]}
        />
      </div>
    </div>
  );
}

/** `route` is a database, then "sql" or "wide" and a table. */
export function TablesPage({ route }: { route: string[] }) {
  const home = useHomeDatabase();
  const [database = home, side, table] = route;
  const listing = useQuery({
    ...tablesQuery(database),
    select: (tables) => listEntries(database, tables),
  });
  const [search, setSearch] = useState("");
  const here = href("tables", database, ...route.slice(1));

  const sidebar = (close: () => void) => (
    <>
      <div className="toolbar tables-database">
        <DatabaseSelect inline value={database} onChange={(to) => navigate(href("tables", to))} />
      </div>
      <SearchBox label="Find a table" value={search} onChange={setSearch} />
      <ul className="side-list scroll">
        <SideLink href={href("tables", database)} here={here} icon={LayoutList} onClick={close}>
          All tables
        </SideLink>
        {listing.data
          ?.filter(({ name }) => matches(name, search))
          .map((entry) => (
            <SideLink
              key={entry.kind + entry.name}
              href={tableHref(database, entry)}
              here={here}
              icon={KINDS[entry.kind].icon}
              onClick={close}
            >
              {entry.name}
            </SideLink>
          ))}
      </ul>
    </>
  );

  const View = side === "wide" ? WideTableView : SqlTableView;
  return (
    <WithSidebar label="Databases and tables" sidebar={sidebar}>
      {table === undefined ? (
        <Loaded query={listing}>
          {(entries) => <Overview database={database} entries={entries} />}
        </Loaded>
      ) : (
        <View key={here} database={database} name={table} />
      )}
    </WithSidebar>
  );
}
