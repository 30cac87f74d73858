import { CircleCheck, FileUp } from "lucide-react";
import { useEffect, useState } from "react";
import { tableHref } from "../catalog/entries";
import { formatBytes, formatSeconds, plural } from "../lib/format";
import { useCancellable } from "../lib/useCancellable";
import { Button } from "../ui/Button";
import { Empty, ErrorNotice, Meter, Notice } from "../ui/feedback";
import { PageHead } from "../ui/PageHead";
import { ImportForm, type Imported } from "./ImportForm";
import { discardUpload, uploadFile } from "./upload";
import "./import.css";

function DropZone({ onFile }: { onFile: (file: File) => void }) {
  const [over, setOver] = useState(false);
  return (
    // The input covers the zone, and takes a dropped file as it does a chosen one.
    <div
      className={over ? "drop-zone over" : "drop-zone"}
      onDragEnter={() => setOver(true)}
      onDragLeave={() => setOver(false)}
      onDrop={() => setOver(false)}
    >
      <Empty icon={FileUp} title="Drop a file here, or click to choose one">
        CSV, TSV, JSON Lines, Parquet or ORC, gzipped or not. You will see a preview before any
        table is made.
      </Empty>
      <input
        type="file"
        aria-label="File"
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onFile(file);
        }}
      />
    </div>
  );
}

function Finished({ imported, onAgain }: { imported: Imported; onAgain: () => void }) {
  const { database, table, rows, seconds, notices } = imported;
  return (
    <div className="card padded stack">
      <Empty
        icon={CircleCheck}
        title={`Imported ${plural(rows, "row")} into ${table}`}
        actions={
          <>
            <a
              className="button primary"
              href={tableHref(database, { name: table, kind: "managed" })}
              onClick={onAgain}
            >
              Open the table
            </a>
            <Button onClick={onAgain}>Import another file</Button>
          </>
        }
      >
        It took {formatSeconds(seconds)}.
      </Empty>
      {notices.length > 0 && <Notice>{notices.join("\n")}</Notice>}
    </div>
  );
}

export function ImportPage() {
  const [sentBytes, setSentBytes] = useState(0);
  const [imported, setImported] = useState<Imported>();
  const sending = useCancellable((file: File, signal) => {
    setSentBytes(0);
    return uploadFile(file, setSentBytes, signal);
  });
  const { data: upload, variables: file } = sending;

  useEffect(() => {
    if (!upload) return;
    const discard = () => discardUpload(upload);
    window.addEventListener("pagehide", discard);
    return () => window.removeEventListener("pagehide", discard);
  }, [upload]);

  const step = () => {
    if (imported) return <Finished imported={imported} onAgain={() => setImported(undefined)} />;
    if (upload) {
      const finish = (result: Imported) => {
        setImported(result);
        sending.reset();
      };
      return <ImportForm upload={upload} onImported={finish} />;
    }
    if (!sending.isPending || !file) return <DropZone onFile={sending.mutate} />;
    return (
      <div className="card padded stack">
        <div className="row">
          <h2 className="clip">Uploading {file.name}</h2>
          <span className="muted push">
            {formatBytes(sentBytes)} of {formatBytes(file.size)}
          </span>
          <Button onClick={sending.cancel}>Cancel</Button>
        </div>
        <Meter label="Upload" share={sentBytes / Math.max(file.size, 1)} />
      </div>
    );
  };

  return (
    <div className="scroll">
      <div className="document">
        <PageHead
          title="Create a table from a file"
          description={upload && `${upload.name}, ${formatBytes(upload.bytes)}`}
        >
          {upload && (
            <Button
              onClick={() => {
                discardUpload(upload);
                sending.reset();
              }}
            >
              Choose another file
            </Button>
          )}
        </PageHead>
        <ErrorNotice error={sending.error} />
        {step()}
      </div>
    </div>
  );
}
