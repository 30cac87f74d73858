import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  closeCompletion,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Compartment, Transaction, type EditorState, type Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  keymap,
  lineNumbers,
  placeholder as placeholderText,
} from "@codemirror/view";
import { useEffectEvent, useImperativeHandle, useLayoutEffect, useRef, type Ref } from "react";
import { appearance } from "./appearance";
import { typeOverSelection } from "./typeOver";

/** Lines and characters count from 1. */
interface PlacedError {
  line: number;
  column: number;
  message: string;
}

export interface EditorHandle {
  /** The selection, or else everything. Blanks stand for the text before it, so that the server counts lines and columns as the editor does. */
  textToRun: () => string;
  /** Underlines the word at an error's place, for as long as the editor holds `text`. */
  markError: (text: string, error: PlacedError) => void;
  clearError: () => void;
  insert: (text: string) => void;
  focus: () => void;
}

interface EditorProps {
  ref: Ref<EditorHandle>;
  value: string;
  language: Extension;
  placeholder: string;
  onChange: (value: string) => void;
  onSelect?: (hasSelection: boolean) => void;
  onRun: () => void;
}

const languageSlot = new Compartment();

function textToRun(state: EditorState): string {
  const { from, to, empty } = state.selection.main;
  if (empty) return state.doc.toString();
  return state.sliceDoc(0, from).replace(/[^\n]/gu, " ") + state.sliceDoc(from, to);
}

function markError(
  view: EditorView,
  text: string,
  { line: lineNumber, column, message }: PlacedError,
) {
  const { state } = view;
  if (state.doc.toString() !== text) return;
  const line = state.doc.line(Math.min(lineNumber, state.doc.lines));
  // The server counts characters, and the editor UTF-16 units.
  const at =
    line.from +
    Array.from(line.text)
      .slice(0, column - 1)
      .join("").length;
  const word = state.wordAt(at);
  const from = at < line.to ? at : (word?.from ?? Math.max(at - 1, line.from));
  const to = Math.max(word?.to ?? 0, Math.min(from + 1, line.to));
  view.dispatch(setDiagnostics(state, [{ from, to, severity: "error", message }]), {
    effects: EditorView.scrollIntoView(from),
  });
}

function handleOf(view: () => EditorView | null): EditorHandle {
  const onView = <T,>(action: (view: EditorView) => T) => {
    const present = view();
    return present ? action(present) : undefined;
  };
  return {
    textToRun: () => onView(({ state }) => textToRun(state)) ?? "",
    markError: (...place) => onView((editor) => markError(editor, ...place)),
    clearError: () => onView((editor) => editor.dispatch(setDiagnostics(editor.state, []))),
    insert: (text) => onView((editor) => editor.dispatch(editor.state.replaceSelection(text))),
    focus: () => onView((editor) => editor.focus()),
  };
}

export function Editor({
  ref,
  value,
  language,
  placeholder,
  onChange,
  onSelect,
  onRun,
}: EditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  useImperativeHandle(ref, () => handleOf(() => view.current), []);

  const changed = useEffectEvent(onChange);
  const selected = useEffectEvent((hasSelection: boolean) => onSelect?.(hasSelection));
  const run = useEffectEvent((editor: EditorView) => {
    closeCompletion(editor);
    onRun();
    return true;
  });

  useLayoutEffect(() => {
    if (!host.current) return;
    // In a shadow root CodeMirror adds no <style>, which the Content-Security-Policy would refuse.
    const root = host.current.shadowRoot ?? host.current.attachShadow({ mode: "open" });
    const made = new EditorView({
      parent: root,
      root,
      extensions: [
        appearance,
        lineNumbers(),
        EditorView.lineWrapping,
        history(),
        drawSelection(),
        bracketMatching(),
        closeBrackets(),
        typeOverSelection,
        autocompletion({ icons: false }),
        languageSlot.of([]),
        EditorView.contentAttributes.of({ "aria-label": "Query" }),
        keymap.of([
          { key: "Mod-Enter", run: (editor) => run(editor) },
          { key: "Tab", run: acceptCompletion },
          ...closeBracketsKeymap,
          ...defaultKeymap,
          ...historyKeymap,
          ...searchKeymap,
        ]),
        EditorView.updateListener.of(({ state, docChanged, selectionSet }) => {
          if (selectionSet) selected(!state.selection.main.empty);
          if (docChanged) changed(state.doc.toString());
        }),
      ],
    });
    view.current = made;
    return () => made.destroy();
  }, []);

  useLayoutEffect(() => {
    view.current?.dispatch({
      effects: languageSlot.reconfigure([language, placeholderText(placeholder)]),
    });
  }, [language, placeholder]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor) return;
    const { state } = editor;
    if (state.doc.toString() !== value) {
      const insert = state.toText(value);
      editor.dispatch({
        changes: { from: 0, to: state.doc.length, insert },
        selection: { anchor: insert.length },
        annotations: Transaction.addToHistory.of(false),
      });
    }
    editor.dispatch(setDiagnostics(editor.state, []));
  }, [value]);

  return <div ref={host} className="scroll" />;
}
