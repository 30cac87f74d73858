import { useRef, useState } from "react";
import type { EditorHandle } from "../editor/Editor";
import { WithSidebar } from "../ui/panes";
import { Tabs } from "../ui/Tabs";
import { useDrafts } from "./drafts";
import { DraftTabs } from "./DraftTabs";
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
