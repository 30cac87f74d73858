import type { Family, TableDetail } from "../api/types";
import { formatBytes, formatCount, formatSeconds } from "../lib/format";
import { CopyButton } from "../ui/CopyButton";
import { Badge } from "../ui/feedback";
import { List, Section } from "../ui/List";

export function Schema({ detail: { table, definition } }: { detail: TableDetail }) {
  return (
    <div className="scroll padded sections">
      <List
        label="Columns"
        items={table.columns}
        columns={[
          {
            title: "Column",
            cell: ({ name }) => (
              <span className="row">
                {name} {table.partitionColumns.includes(name) && <Badge>partition</Badge>}
              </span>
            ),
          },
          { title: "Type", look: "mono", cell: ({ type }) => type },
          { title: "Description", cell: ({ comment }) => comment },
        ]}
      />
      <Section title="Definition" aside={<CopyButton text={definition} />}>
        <pre className="card padded">{definition}</pre>
      </Section>
    </div>
  );
}

export function Partitions({ detail: { partitions, partitionCount } }: { detail: TableDetail }) {
  return (
    <div className="scroll padded sections">
      <List
        label="Partitions"
        items={partitions}
        columns={[
          { title: "Partition", look: "mono", cell: ({ name }) => name },
          {
            title: "Rows",
            look: "number",
            cell: ({ rows }) => rows !== undefined && formatCount(rows),
          },
          {
            title: "On disk",
            look: "number",
            cell: ({ bytes }) => bytes !== undefined && formatBytes(bytes),
          },
        ]}
      />
      {partitionCount > partitions.length && (
        <p className="muted">
          These are the first {formatCount(partitions.length)}. SHOW PARTITIONS lists them all.
        </p>
      )}
    </div>
  );
}

export function Families({ families }: { families: Family[] }) {
  return (
    <div className="scroll padded sections">
      <List
        label="Families"
        items={families}
        columns={[
          { title: "Family", cell: ({ name }) => name },
          { title: "Holds", cell: ({ counter }) => (counter ? "Counters" : "Bytes") },
          { title: "Versions kept", cell: ({ maxVersions }) => maxVersions ?? "All" },
          {
            title: "Cells expire after",
            cell: ({ ttlSeconds }) =>
              ttlSeconds === undefined ? "Never" : formatSeconds(ttlSeconds),
          },
        ]}
      />
    </div>
  );
}
