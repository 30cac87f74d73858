import { useMutation, useQuery } from "@tanstack/react-query";
import { History, Trash2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Bytes, Cell, WideTableEntry } from "../api/types";
import { ValueText } from "../grid/ValueText";
import { formatTime, plural } from "../lib/format";
import { Button, IconButton } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Badge, ErrorNotice, Loaded } from "../ui/feedback";
import { MAX_VERSIONS, type CellName, type Cells } from "./api";
import { BytesField, bytesOf, NO_BYTES, startTyping, type TypedBytes } from "./BytesField";
import { columnLabel } from "./sheet";

interface CellPanelProps {
  table: WideTableEntry;
  cells: Cells;
  cell: CellName;
  writable: boolean;
  /** Goes up whenever the user asks to type. */
  editRequests: number;
  onSaved: () => void;
}

function timeOf({ timestamp }: Cell, { timeUnit }: WideTableEntry): string {
  return formatTime(Number(BigInt(timestamp) / (timeUnit === "ns" ? 1_000_000n : 1n)));
}

function CellEditor({
  table,
  cells,
  cell,
  writable,
  editRequests,
  onSaved,
  versions,
}: CellPanelProps & { versions: Cell[] }) {
  const [typed, setTyped] = useState<TypedBytes>();
  const [deleting, setDeleting] = useState(false);
  const box = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (editRequests === 0) return;
    box.current?.focus();
    box.current?.select();
  }, [editRequests]);

  const [newest] = versions;
  const put = useMutation({
    mutationFn: (value: () => Bytes) => cells.put({ ...cell, value: value() }),
    onSuccess: () => {
      setTyped(undefined);
      onSaved();
    },
  });
  const kept = table.families.find(({ name }) => name === cell.family)?.maxVersions;
  return (
    <>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          if (typed && writable) put.mutate(() => bytesOf(typed));
        }}
      >
        <BytesField
          ref={box}
          label="Value"
          rows={3}
          readOnly={!writable}
          value={typed ?? (newest ? startTyping(newest.value) : NO_BYTES)}
          onChange={setTyped}
        />
        <ErrorNotice error={put.error} />
        {writable && (
          <div className="row">
            <Button type="submit" look="primary" disabled={!typed || put.isPending}>
              Save
            </Button>
            <Button
              className="push"
              look="quiet"
              icon={Trash2}
              disabled={!newest}
              onClick={() => setDeleting(true)}
            >
              Delete cell
            </Button>
          </div>
        )}
      </form>
      <section aria-label="Versions">
        <h2>Versions</h2>
        <p className="muted">
          {newest
            ? `This family keeps ${kept === undefined ? "every version" : plural(kept, "version")}.`
            : "This row has no such cell."}
          {versions.length === MAX_VERSIONS && ` These are the first ${MAX_VERSIONS}.`}
        </p>
        <ul>
          {versions.map((version) => (
            <li key={version.timestamp} className="cell-version row">
              <div className="clip">
                <div className="mono clip">
                  <ValueText value={version.value} />
                </div>
                <small className="row wrap muted">
                  <span>{timeOf(version, table)}</span>
                  <span>{version.timestamp}</span>
                </small>
              </div>
              <div className="push">
                {version === newest ? (
                  <Badge tone="good">current</Badge>
                ) : (
                  writable && (
                    <IconButton
                      icon={History}
                      label="Write this value again"
                      onClick={() => put.mutate(() => version.value)}
                    />
                  )
                )}
              </div>
            </li>
          ))}
        </ul>
      </section>
      {deleting && (
        <ActionDialog
          title={`Delete ${columnLabel(cell)}?`}
          verb="Delete"
          destructive
          action={() => cells.remove(cell)}
          onClose={() => setDeleting(false)}
        >
          <p>Every version of this cell is deleted.</p>
        </ActionDialog>
      )}
    </>
  );
}

/** One cell's whole value, which may be edited, and its history. */
export function CellPanel(props: CellPanelProps) {
  const versions = useQuery(props.cells.versions(props.cell));
  return (
    <Loaded query={versions}>{(loaded) => <CellEditor {...props} versions={loaded} />}</Loaded>
  );
}
