import { KeyRound } from "lucide-react";
import { useMemo, useRef, useState } from "react";
import { useNameSpeller } from "../api/catalog";
import { useUser } from "../api/identity";
import { Editor, type EditorHandle } from "../editor/Editor";
import { tablespaceLanguage } from "../editor/language";
import { RunButton } from "../editor/RunButton";
import { ResultGrid } from "../grid/ResultGrid";
import { formatSeconds, plural } from "../lib/format";
import { useStored } from "../lib/stored";
import { useCancellable } from "../lib/useCancellable";
import { Badge, Empty, Loaded } from "../ui/feedback";
import { Select, type Option } from "../ui/Field";
import { Split } from "../ui/panes";
import { queryTablespace, type Answer, type Contents } from "./api";

function AnswerView({ answer }: { answer: Answer }) {
  const { columns, rows, partition, seconds, repeatsLabel } = answer;
  return (
    <>
      <div className="toolbar muted" role="status">
        {plural(rows.length, "row")} from{" "}
        {partition === undefined ? "all partitions" : `partition ${partition}`} in{" "}
        {seconds > 0 ? formatSeconds(seconds) : "under 1 ms"}
        {repeatsLabel && (
          <Badge tone="warning">
            Columns with the same name show as one. Tell them apart with AS.
          </Badge>
        )}
      </div>
      <ResultGrid label="Rows" columns={columns} rows={rows} />
    </>
  );
}

export function QueryBox({
  name,
  contents: { tables, partitions },
}: {
  name: string;
  contents: Contents;
}) {
  const spell = useNameSpeller("sql");
  const language = useMemo(
    () =>
      tablespaceLanguage(
        Object.fromEntries(tables.map((table) => [table.name, table.columns])),
        spell,
      ),
    [tables, spell],
  );
  const first = tables.find(({ replicated }) => !replicated)?.name ?? "";
  const [text, setText] = useStored(
    `tablespace.${useUser()}.${name}`,
    `SELECT * FROM ${spell(first)} LIMIT 100`,
  );
  const [target, setTarget] = useState<"key" | number>("key");
  const [key, setKey] = useState("");
  const [hasSelection, setHasSelection] = useState(false);
  const editor = useRef<EditorHandle>(null);

  const query = useCancellable((sql: string, signal) => {
    const place = target === "key" ? { key: key === "" ? undefined : key } : { partition: target };
    return queryTablespace(name, { sql, ...place }, signal);
  });
  const run = () => {
    if (!query.isPending) query.mutate(editor.current?.textToRun() ?? "");
  };
  const targets: Option<typeof target>[] = [
    ["key", "By key"],

    ...partitions.map(({ shard }): Option<number> => [shard, `Partition ${shard}`]),
  ];

  return (
    <>
      <div className="toolbar">
        <RunButton
          running={query.isPending}
          hasSelection={hasSelection}
          onRun={run}
          onCancel={query.cancel}
        />
        <Select label="Where to run" options={targets} value={target} onChange={setTarget} />
        {target === "key" && (
          <input
            aria-label="Key"
            placeholder="Key, or none for all"
            spellCheck={false}
            value={key}
            onChange={(event) => setKey(event.target.value)}
            onKeyDown={(event) => event.key === "Enter" && run()}
          />
        )}
      </div>
      <Split
        name="tablespace"
        top={
          <Editor
            ref={editor}
            value={text}
            language={language}
            placeholder="SELECT … FROM …"
            onChange={(to) => setText(() => to)}
            onSelect={setHasSelection}
            onRun={run}
          />
        }
        bottom={
          query.isIdle ? (
            <Empty icon={KeyRound} title="Results appear here">
              The SQL is in SQLite's dialect. A key only picks the partition, so filter on it as
              well. With no key, all partitions answer.
            </Empty>
          ) : (
            <Loaded query={query}>{(answer) => <AnswerView answer={answer} />}</Loaded>
          )
        }
      />
    </>
  );
}
