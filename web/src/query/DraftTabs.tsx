import { useQuery } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { useDrafts, type Draft } from "./drafts";
import { useHistory } from "./history";
import { savedQuery } from "./saved";

function reveal(tab: HTMLElement | null) {
  tab?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

export function DraftTabs() {
  const { all, active, select, add, close } = useDrafts();
  const { data: saved = [] } = useQuery(savedQuery);
  const history = useHistory();
  const [doomed, setDoomed] = useState<Draft>();
  const askToClose = (draft: Draft) => {
    const text = draft.text.trim();
    const isKept = [...saved, ...history.entries].some((query) => query.text.trim() === text);
    if (text === "" || isKept) close(draft.id);
    else setDoomed(draft);
  };
  return (
    <nav className="draft-tabs" aria-label="Open queries">
      {all.map((draft) => (
        <div
          key={draft.id}
          ref={draft === active ? reveal : undefined}
          className={draft === active ? "draft-tab active" : "draft-tab"}
        >
          <button className="clip" aria-current={draft === active} onClick={() => select(draft.id)}>
            {draft.name}
          </button>
          <IconButton icon={X} label={`Close ${draft.name}`} onClick={() => askToClose(draft)} />
        </div>
      ))}
      <IconButton icon={Plus} label="New query" onClick={add} />
      {doomed && (
        <ActionDialog
          title={`Close ${doomed.name}?`}
          verb="Discard"
          destructive
          action={() => close(doomed.id)}
          onClose={() => setDoomed(undefined)}
        >
          <p>Its text is neither saved nor in the history.</p>
        </ActionDialog>
      )}
    </nav>
  );
}
