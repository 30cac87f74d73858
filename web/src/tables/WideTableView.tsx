import { useQuery } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { useState } from "react";
import { KINDS, tableHref } from "../catalog/entries";
import { formatBytes } from "../lib/format";
import { quoteHqlName } from "../lib/values";
import { useDrafts } from "../query/drafts";
import { Button } from "../ui/Button";
import { Badge, Loaded } from "../ui/feedback";
import { PageHead } from "../ui/PageHead";
import { Tabs } from "../ui/Tabs";
import { RowBrowser } from "../wide/RowBrowser";
import { wideDetailQuery, type TableName } from "./queries";
import { Families } from "./structure";

const VIEWS = [
  ["cells", "Cells"],
  ["families", "Families"],
] as const;

export function WideTableView({ database, name }: TableName) {
  const detail = useQuery(wideDetailQuery({ database, name }));
  const drafts = useDrafts();
  const [view, setView] = useState<(typeof VIEWS)[number][0]>("cells");
  const query = () =>
    drafts.open(
      [{ name, database, language: "hql", text: `SELECT * FROM ${quoteHqlName(name)} LIMIT 100` }],
      { run: true },
    );
  return (
    <Loaded query={detail}>
      {({ table, bytes, mappings }) => {
        const links = mappings.map((mapping) => (
          <a key={mapping} href={tableHref(database, { name: mapping, kind: "mapped" })}>
            {mapping}
          </a>
        ));
        const facts = {
          Families: table.families.length,
          "On disk": `About ${formatBytes(bytes)}`,
          Timestamps: table.timeUnit === "ms" ? "Milliseconds" : "Nanoseconds",
          "In SQL as": links.length > 0 ? <span className="row wrap">{links}</span> : undefined,
        };
        return (
          <>
            <PageHead title={name} badge={<Badge>{KINDS.wide.label}</Badge>} facts={facts}>
              <Button icon={SquareTerminal} onClick={query}>
                Query
              </Button>
            </PageHead>
            <Tabs label="View" options={VIEWS} value={view} onChange={setView} />
            {view === "cells" ? (
              <RowBrowser database={database} table={table} />
            ) : (
              <Families families={table.families} />
            )}
          </>
        );
      }}
    </Loaded>
  );
}
