import { queryOptions, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { cache } from "../api/cache";
import { call, path, send } from "../api/http";
import type { QueryToSave, SavedQuery } from "../api/types";
import { ActionDialog } from "../ui/Dialog";
import { TextField } from "../ui/Field";
import type { Draft } from "./drafts";

export const savedQuery = queryOptions({
  queryKey: ["saved"],
  queryFn: () => call<SavedQuery[]>("GET", "/v1/saved-queries"),
});

/** Without a `query`, deletes the one of that name. */
export async function writeSaved(name: string, query?: QueryToSave): Promise<void> {
  await send(query ? "PUT" : "DELETE", path`/v1/saved-queries/${name}`, { body: query });
  await cache.invalidateQueries(savedQuery);
}

interface SaveDialogProps {
  draft: Draft;
  onSaved: (name: string) => void;
  onClose: () => void;
}

export function SaveDialog({ draft, onSaved, onClose }: SaveDialogProps) {
  const [name, setName] = useState(draft.name);
  const taken = useQuery(savedQuery).data?.some((saved) => saved.name === name);
  const save = async () => {
    const { language, database, text } = draft;
    await writeSaved(name, { language, database, text });
    onSaved(name);
  };
  return (
    <ActionDialog
      title="Save this query"
      verb={taken ? "Replace" : "Save"}
      action={save}
      onClose={onClose}
    >
      <TextField
        label="Name"
        required
        value={name}
        onChange={setName}
        onFocus={(event) => event.target.select()}
      />
      <p className="muted">
        {taken
          ? "This replaces your saved query of that name."
          : "It is kept on the server, for any browser that you use."}
      </p>
    </ActionDialog>
  );
}
