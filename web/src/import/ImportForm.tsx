import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { refreshData } from "../api/cache";
import { tablesQuery, useHomeDatabase } from "../api/catalog";
import { streamEvents } from "../api/events";
import { call, path } from "../api/http";
import type {
  FileOptions,
  ImportedEvent,
  ImportRequest,
  Preview,
  ProgressEvent,
  Upload,
} from "../api/types";
import { DatabaseSelect } from "../catalog/DatabaseSelect";
import { formatSeconds } from "../lib/format";
import { useRoute } from "../lib/route";
import { useCancellable } from "../lib/useCancellable";
import { Button } from "../ui/Button";
import { ErrorNotice, Loading, Meter, Notice } from "../ui/feedback";
import { Checkbox, TextField } from "../ui/Field";
import { Section } from "../ui/List";
import { ColumnSettings, type ColumnChoices } from "./ColumnSettings";
import { FileSettings } from "./FileSettings";

export type Imported = ImportedEvent & { notices: string[] };

const NO_CHOICES: ColumnChoices = { edits: {}, key: [] };

/** "Sales 2024.csv.gz" gives "sales_2024". */
function tableNameFor(fileName: string): string {
  const stem = fileName.replace(/(\.\w+)?(\.gz)?$/, "");
  return stem
    .normalize("NFD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(/\W+/g, "_")
    .replace(/^_+|_+$/g, "");
}

async function runImport(
  upload: Upload,
  request: ImportRequest,
  onProgress: (event: ProgressEvent) => void,
  signal: AbortSignal,
): Promise<Imported> {
  const notices = [];
  let imported;
  for await (const event of streamEvents(path`/v1/uploads/${upload.id}/import`, request, signal)) {
    if (event.type === "progress") onProgress(event);
    if (event.type === "notice") notices.push(event.text);
    if (event.type === "imported") imported = event;
  }
  if (!imported) throw new Error("The server did not say what it had imported.");
  return { ...imported, notices };
}

export function ImportForm({
  upload,
  onImported,
}: {
  upload: Upload;
  onImported: (imported: Imported) => void;
}) {
  const home = useHomeDatabase();
  const [page, suggested = home] = useRoute();
  const [database, setDatabase] = useState(page === "import" ? suggested : home);
  const [table, setTable] = useState(tableNameFor(upload.name));
  const [comment, setComment] = useState("");
  const [append, setAppend] = useState(false);
  const [options, setOptions] = useState<FileOptions>({});
  const [progress, setProgress] = useState<ProgressEvent>();
  const exists = useQuery(tablesQuery(database)).data?.tables.some(
    ({ name }) => name === table.toLowerCase(),
  );

  const reading = useQuery({
    queryKey: ["preview", upload.id, options],
    queryFn: ({ signal }) =>
      call<Preview>("POST", path`/v1/uploads/${upload.id}/preview`, { body: options, signal }),
    placeholderData: keepPreviousData,
  });
  const preview = reading.data;

  // Names and types that were chosen for other columns do not carry over.
  const layout = JSON.stringify(preview?.columns.map(({ name }) => name));
  const [choicesByLayout, setChoicesByLayout] = useState<Partial<Record<string, ColumnChoices>>>(
    {},
  );
  const choices = choicesByLayout[layout] ?? NO_CHOICES;

  const importing = useCancellable(async (read: Preview, signal) => {
    setProgress(undefined);
    const columns = read.columns.map(({ name }, index) => {
      const type = choices.edits[index]?.type?.trim();
      return { name: choices.edits[index]?.name ?? name, type: type === "" ? undefined : type };
    });
    const key = choices.key.flatMap((index) => columns[index]?.name ?? []);
    const request = {
      database,
      table,
      comment,
      append: exists && append,
      options: read.options,
      columns,
      key,
    };
    onImported(await runImport(upload, request, setProgress, signal).finally(refreshData));
  });
  const isReady = preview && !preview.error && !reading.isPlaceholderData && (!exists || append);

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (isReady) importing.mutate(preview);
      }}
    >
      <fieldset className="sections" disabled={importing.isPending}>
        <Section title="Table">
          <div className="import-fields">
            <DatabaseSelect value={database} onChange={setDatabase} />
            <TextField label="Table name" required value={table} onChange={setTable} />
            <TextField
              label="Description"
              placeholder="Optional"
              value={comment}
              onChange={setComment}
            />
          </div>
          {exists && (
            <Notice tone="warning">
              <Checkbox
                label={`${table} already exists. Add these rows to it, or choose another name.`}
                value={append}
                onChange={setAppend}
              />
            </Notice>
          )}
        </Section>
        <Section title="File">
          <FileSettings
            options={{ ...preview?.options, ...options }}
            onChange={(part) => setOptions({ ...options, ...part })}
          />
        </Section>
        <Section title="Columns">
          <p className="muted">
            A type that you leave empty is detected from the whole file. With a row key the table is
            a wide one, whose rows can be read and edited by key.
          </p>
          <ErrorNotice error={reading.error ?? preview?.error} />
          {reading.isPending && <Loading />}
          {preview && preview.columns.length > 0 && (
            <ColumnSettings
              preview={preview}
              choices={choices}
              onChange={(to) => setChoicesByLayout({ ...choicesByLayout, [layout]: to })}
            />
          )}
          {preview && preview.notices.length > 0 && <Notice>{preview.notices.join("\n")}</Notice>}
        </Section>
      </fieldset>
      <div className="import-footer stack">
        <ErrorNotice error={importing.error} />
        {importing.isPending ? (
          <div className="row">
            <Button key="cancel" onClick={importing.cancel}>
              Cancel
            </Button>
            <span className="muted" role="status">
              {progress
                ? `${progress.stage}, ${formatSeconds(Math.ceil(progress.seconds))}`
                : "Importing"}
            </span>
            {progress?.fraction === undefined ? (
              <div className="spinner" />
            ) : (
              <Meter label="Import" share={progress.fraction} />
            )}
          </div>
        ) : (
          <div>
            <Button type="submit" look="primary" disabled={!isReady}>
              {exists && append ? "Add the rows" : "Create table"}
            </Button>
          </div>
        )}
      </div>
    </form>
  );
}
