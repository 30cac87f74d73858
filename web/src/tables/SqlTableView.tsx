import { useQuery } from "@tanstack/react-query";
import { SquareTerminal, Trash2 } from "lucide-react";
import { useState } from "react";
import { refreshData } from "../api/cache";
import { useNameSpeller } from "../api/catalog";
import { runSql } from "../api/events";
import { useRight } from "../api/identity";
import type { TableDetail } from "../api/types";
import { KINDS, tableHref } from "../catalog/entries";
import { ResultGrid } from "../grid/ResultGrid";
import { formatBytes, formatCount } from "../lib/format";
import { href, navigate } from "../lib/route";
import { quoteName, textOf } from "../lib/values";
import { useDrafts } from "../query/drafts";
import { Button, IconButton } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Badge, Loaded } from "../ui/feedback";
import type { Option } from "../ui/Field";
import { PageHead } from "../ui/PageHead";
import { Tabs } from "../ui/Tabs";
import { RowBrowser } from "../wide/RowBrowser";
import { detailQuery, sqlQuery, wideDetailQuery, type TableName } from "./queries";
import { Partitions, Schema } from "./structure";
import { Summary } from "./summary/Summary";

const SAMPLE_ROWS = 1000;

type View = "sample" | "cells" | "schema" | "summary" | "partitions";

function Sample({ from }: { from: string }) {
  const sample = useQuery(sqlQuery(`SELECT * FROM ${from} LIMIT ${SAMPLE_ROWS}`));
  return <Loaded query={sample}>{(rows) => <ResultGrid label="Sample" {...rows} />}</Loaded>;
}

function CountedRows({ from }: { from: string }) {
  const { data, error } = useQuery(sqlQuery(`SELECT count(*) FROM ${from}`));
  if (error) return <span title={error.message}>Unknown</span>;
  return data ? formatCount(textOf(data.rows[0]?.[0] ?? "0")) : "…";
}

function Cells({ table }: { table: TableName }) {
  const wide = useQuery(wideDetailQuery(table));
  return (
    <Loaded query={wide}>
      {(detail) => <RowBrowser database={table.database} table={detail.table} />}
    </Loaded>
  );
}

const DROP_EFFECTS = {
  managed: "Its rows are deleted, and cannot be brought back.",
  mapped:
    "Unless it was declared EXTERNAL, its wide table is deleted too, and cannot be brought back.",
  external: "Its files stay where they are.",
  view: "The tables that it reads stay as they are.",
};

function Table({ database, detail }: { database: string; detail: TableDetail }) {
  const { name, kind, comment, columns, partitionColumns, wideTable } = detail.table;
  const from = quoteName(database, name);
  const drafts = useDrafts();
  const spell = useNameSpeller("sql");
  const mayDrop = useRight("admin", database);
  const [view, setView] = useState<View>("sample");
  const [dropping, setDropping] = useState(false);

  const views: Option<View>[] = [
    ["sample", "Sample"],
    ["schema", "Schema"],
    ["summary", "Summary"],
  ];
  if (wideTable) views.push(["cells", "Cells"]);
  if (partitionColumns.length > 0) views.push(["partitions", "Partitions"]);
  const knownRows = detail.rows === undefined ? undefined : formatCount(detail.rows);
  const facts = {
    // A view or a folder of files may take long to count.
    Rows: knownRows ?? (wideTable && <CountedRows from={from} />),
    Columns: formatCount(columns.length),
    "On disk": detail.bytes === undefined ? undefined : formatBytes(detail.bytes),
    Partitions: partitionColumns.length > 0 ? formatCount(detail.partitionCount) : undefined,
    "Wide table": wideTable && (
      <a href={tableHref(wideTable.database, { ...wideTable, kind: "wide" })}>{wideTable.name}</a>
    ),
    Location: detail.location,
  };
  const query = () =>
    drafts.open(
      [{ name, database, language: "sql", text: `SELECT *\nFROM ${spell(name)}\nLIMIT 100` }],
      { run: true },
    );
  const drop = async () => {
    await runSql({ text: `DROP ${kind === "view" ? "VIEW" : "TABLE"} ${from}` });
    navigate(href("tables", database));
    void refreshData();
  };

  return (
    <>
      <PageHead
        title={name}
        badge={<Badge>{KINDS[kind].label}</Badge>}
        description={comment}
        facts={facts}
      >
        <Button icon={SquareTerminal} onClick={query}>
          Query
        </Button>
        {mayDrop && kind !== "tablespace" && (
          <IconButton icon={Trash2} label={`Drop ${name}`} onClick={() => setDropping(true)} />
        )}
      </PageHead>
      <Tabs label="View" options={views} value={view} onChange={setView}>
        {view === "sample" && (
          <span className="muted push wide-only">Up to {formatCount(SAMPLE_ROWS)} rows</span>
        )}
      </Tabs>
      {view === "sample" && <Sample from={from} />}
      {view === "schema" && <Schema detail={detail} />}
      {view === "summary" && <Summary from={from} columns={columns} />}
      {view === "cells" && wideTable && <Cells table={wideTable} />}
      {view === "partitions" && <Partitions detail={detail} />}
      {dropping && kind !== "tablespace" && (
        <ActionDialog
          title={`Drop ${name}?`}
          verb="Drop"
          destructive
          action={drop}
          onClose={() => setDropping(false)}
        >
          <p>{DROP_EFFECTS[kind]}</p>
        </ActionDialog>
      )}
    </>
  );
}

export function SqlTableView(table: TableName) {
  const detail = useQuery(detailQuery(table));
  return (
    <Loaded query={detail}>
      {(loaded) => <Table database={table.database} detail={loaded} />}
    </Loaded>
  );
}
