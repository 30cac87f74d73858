import { Plus, X } from "lucide-react";
import { useRef, useState } from "react";
import type { EditorHandle } from "../editor/Editor";
import { IconButton } from "../ui/Button";
import { WithSidebar } from "../ui/panes";
import { Tabs } from "../ui/Tabs";
import { useDrafts } from "./drafts";
import { QueryTab } from "./QueryTab";
import { HistoryList } from "./sidebar/HistoryList";
import { SavedList } from "./sidebar/SavedList";
import { SchemaTree } from "./sidebar/SchemaTree";
import "./query.css";

const SIDE_TABS = [
  ["schema", "Schema"],
  ["saved", "Saved"],
  ["history", "History"],
] as const;

function DraftTabs() {
  const { all, active, select, add, close } = useDrafts();
  return (
    <nav className="draft-tabs" aria-label="Open queries">
      {all.map(({ id, name }) => (
        <div key={id} className={id === active.id ? "draft-tab active" : "draft-tab"}>
          <button className="clip" aria-current={id === active.id} onClick={() => select(id)}>
            {name}
          </button>
          <IconButton icon={X} label={`Close ${name}`} onClick={() => close(id)} />
        </div>
      ))}
      <IconButton icon={Plus} label="New query" onClick={add} />
    </nav>
  );
}

export function QueryPage({ visible }: { visible: boolean }) {
  const { all, active } = useDrafts();
  const [side, setSide] = useState<(typeof SIDE_TABS)[number][0]>("schema");
  const activeEditor = useRef<EditorHandle>(null);

  const sidebar = (close: () => void) => {
    const insert = (text: string) => {
      close();
      activeEditor.current?.insert(text);
      activeEditor.current?.focus();
    };
    return (
      <>
        <Tabs label="Sidebar" options={SIDE_TABS} value={side} onChange={setSide} />
        {side === "schema" && (
          <SchemaTree database={active.database} language={active.language} onInsert={insert} />
        )}
        {side === "saved" && <SavedList onOpen={close} />}
        {side === "history" && <HistoryList onOpen={close} />}
      </>
    );
  };
  return (
    <WithSidebar label="Schema, saved queries and history" sidebar={sidebar}>
      <DraftTabs />
      {all.map((draft) => (
        <div key={draft.id} className="fill" hidden={draft !== active}>
          <QueryTab
            draft={draft}
            visible={visible && draft === active}
            editorRef={draft === active ? activeEditor : undefined}
          />
        </div>
      ))}
    </WithSidebar>
  );
}
