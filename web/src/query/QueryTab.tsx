import { Save } from "lucide-react";
import {
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useRef,
  useState,
  type KeyboardEvent,
  type Ref,
} from "react";
import { ApiError } from "../api/http";
import { DatabaseSelect } from "../catalog/DatabaseSelect";
import { Editor, type EditorHandle } from "../editor/Editor";
import { RunButton } from "../editor/RunButton";
import { Button } from "../ui/Button";
import { Split } from "../ui/panes";
import { Segments } from "../ui/Tabs";
import { useDrafts, type Draft } from "./drafts";
import { NotRunYet } from "./results/NotRunYet";
import { Results } from "./results/Results";
import { SaveDialog } from "./saved";
import { useLanguage } from "./useLanguage";
import { useRun } from "./useRun";

const LANGUAGES = [
  ["sql", "HiveQL"],
  ["hql", "HQL"],
] as const;

interface QueryTabProps {
  draft: Draft;
  visible: boolean;
  editorRef?: Ref<EditorHandle | null>;
}

export function QueryTab({ draft, visible, editorRef }: QueryTabProps) {
  const drafts = useDrafts();
  const change = (part: Partial<Draft>) => drafts.change(draft.id, part);
  const editor = useRef<EditorHandle>(null);
  useImperativeHandle<EditorHandle | null, EditorHandle | null>(editorRef, () => editor.current);
  const language = useLanguage(draft);
  const { run, session, start, cancel } = useRun();
  const [hasSelection, setHasSelection] = useState(false);
  const [saving, setSaving] = useState(false);

  const runText = async () => {
    const text = editor.current?.textToRun() ?? "";
    if (text.trim() === "") return;
    editor.current?.clearError();
    const finished = await start({ ...draft, text });
    if (!finished) return;
    if (finished.database !== draft.database) change({ database: finished.database });
    const {
      line,
      column = 1,
      message = "",
    } = finished.error instanceof ApiError ? finished.error.detail : {};
    if (line) editor.current?.markError(draft.text, { line, column, message });
  };

  const runAsAsked = useEffectEvent(runText);
  useEffect(() => {
    if (drafts.runRequest?.id === draft.id) void runAsAsked();
  }, [drafts.runRequest, draft.id]);
  useEffect(() => {
    // On a touch screen the keyboard would cover the results.
    if (visible && matchMedia("(hover)").matches) editor.current?.focus();
  }, [visible]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (!(event.ctrlKey || event.metaKey) || event.key !== "s") return;
    event.preventDefault();
    setSaving(true);
  };

  return (
    <div className="fill" onKeyDown={onKeyDown}>
      <div className="toolbar">
        <RunButton
          running={run?.state === "running"}
          hasSelection={hasSelection}
          onRun={() => void runText()}
          onCancel={cancel}
        />
        <Segments
          label="Language"
          options={LANGUAGES}
          value={draft.language}
          onChange={(to) => change({ language: to })}
        />
        <div className="query-database">
          <DatabaseSelect
            inline
            value={draft.database}
            onChange={(database) => change({ database })}
          />
        </div>
        <Button
          className="push"
          icon={Save}
          aria-label="Save"
          disabled={draft.text === ""}
          onClick={() => setSaving(true)}
        >
          <span className="wide-only">Save</span>
        </Button>
      </div>
      <Split
        name="query"
        top={
          <Editor
            ref={editor}
            value={draft.text}
            language={language}
            placeholder={
              draft.language === "sql" ? "SELECT … FROM …" : "SELECT * FROM … WHERE ROW =^ '…'"
            }
            onChange={(text) => change({ text })}
            onSelect={setHasSelection}
            onRun={() => void runText()}
          />
        }
        bottom={
          run ? (
            <Results run={run} session={session} name={draft.name} />
          ) : (
            <NotRunYet database={draft.database} />
          )
        }
      />
      {saving && (
        <SaveDialog
          draft={draft}
          onSaved={(name) => change({ name })}
          onClose={() => setSaving(false)}
        />
      )}
    </div>
  );
}
