import { ValueText } from "../grid/ValueText";
import { formatBytes, formatCount, plural } from "../lib/format";
import { Badge, Meter } from "../ui/feedback";
import { List, Section } from "../ui/List";
import type { Contents } from "./api";

export function Tables({ contents: { tables } }: { contents: Contents }) {
  return (
    <div className="scroll padded sections">
      {tables.map(({ name, replicated, rows, columns }) => (
        <Section
          key={name}
          title={name}
          aside={
            <>
              <span className="muted">{plural(rows, "row")}</span>
              <Badge>{replicated ? "whole in every partition" : "partitioned"}</Badge>
            </>
          }
        >
          <List
            label={`Columns of ${name}`}
            items={columns}
            columns={[
              { title: "Column", look: "clip", cell: (column) => column.name },
              { title: "Type", look: "mono", cell: ({ type }) => type },
            ]}
          />
        </Section>
      ))}
    </div>
  );
}

function Bound({ at }: { at: string | null }) {
  return at === null ? <span className="value-null">no limit</span> : <ValueText value={at} />;
}

export function Partitions({ contents: { partitions } }: { contents: Contents }) {
  const largest = Math.max(...partitions.map(({ bytes }) => bytes), 1);
  return (
    <div className="scroll padded sections">
      <List
        label="Partitions"
        items={partitions}
        columns={[
          { title: "Partition", look: "tight", cell: ({ shard }) => shard },
          { title: "Keys after", look: "mono", cell: ({ min }) => <Bound at={min} /> },
          { title: "Up to and including", look: "mono", cell: ({ max }) => <Bound at={max} /> },
          { title: "Rows", look: "number", cell: ({ rows }) => formatCount(rows) },
          {
            title: "On disk",
            minor: true,
            look: "number",
            cell: ({ bytes }) => formatBytes(bytes),
          },
          {
            title: "Relative size",
            minor: true,
            cell: ({ bytes }) => <Meter label="Relative size" share={bytes / largest} />,
          },
        ]}
      />
    </div>
  );
}
