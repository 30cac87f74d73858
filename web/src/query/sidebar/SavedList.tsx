import { useQuery } from "@tanstack/react-query";
import { FileCode, Trash2 } from "lucide-react";
import { useState } from "react";
import { MOD_KEY } from "../../lib/format";
import { IconButton } from "../../ui/Button";
import { ActionDialog } from "../../ui/Dialog";
import { Loaded } from "../../ui/feedback";
import { useDrafts } from "../drafts";
import { savedQuery, writeSaved } from "../saved";

export function SavedList({ onOpen }: { onOpen: () => void }) {
  const saved = useQuery(savedQuery);
  const drafts = useDrafts();
  const [doomed, setDoomed] = useState<string>();
  return (
    <>
      <Loaded query={saved}>
        {(queries) =>
          queries.length === 0 ? (
            <p className="side-note">
              Nothing is saved yet. {MOD_KEY}+S saves the query in the editor.
            </p>
          ) : (
            <ul className="side-list scroll">
              {queries.map((query) => (
                <li key={query.name} className="side-row">
                  <button
                    className="side-item"
                    title={query.text.slice(0, 1000)}
                    onClick={() => {
                      drafts.open([query]);
                      onOpen();
                    }}
                  >
                    <FileCode />
                    <span className="clip">{query.name}</span>
                  </button>
                  <IconButton
                    icon={Trash2}
                    label={`Delete ${query.name}`}
                    onClick={() => setDoomed(query.name)}
                  />
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {doomed !== undefined && (
        <ActionDialog
          title={`Delete ${doomed}?`}
          verb="Delete"
          destructive
          action={() => writeSaved(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          <p>The saved query cannot be brought back.</p>
        </ActionDialog>
      )}
    </>
  );
}
