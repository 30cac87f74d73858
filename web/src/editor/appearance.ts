import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const highlighting = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--code-keyword)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: tags.special(tags.string), color: "inherit" },
  { tag: [tags.number, tags.bool, tags.null], color: "var(--code-number)" },
  { tag: [tags.typeName, tags.standard(tags.name)], color: "var(--code-type)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

const popup = {
  border: "1px solid var(--line-strong)",
  borderRadius: "var(--radius)",
  background: "var(--raised)",
  color: "var(--text)",
};

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": {
    fontFamily: "var(--mono)",
    fontVariantLigatures: "none",
    lineHeight: "1.6",
    scrollbarWidth: "thin",
  },
  ".cm-content": { padding: "10px 0" },
  ".cm-cursor": { borderLeft: "1.5px solid var(--text)" },
  ".cm-placeholder": { color: "var(--faint)" },
  ".cm-gutters": { border: "none", background: "var(--page)", color: "var(--faint)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "40px", padding: "0 10px" },
  ".cm-selectionBackground, &.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground":
    { background: "var(--code-selection)" },
  "&.cm-focused .cm-matchingBracket": { background: "var(--accent-soft)" },
  ".cm-lintRange-error": {
    backgroundImage: "none",
    backgroundColor: "var(--danger-soft)",
    textDecoration: "underline wavy var(--danger)",
    textUnderlineOffset: "4px",
  },
  ".cm-tooltip": { ...popup, boxShadow: "var(--shadow)", overflow: "hidden" },
  ".cm-diagnostic": { maxWidth: "520px", padding: "6px 10px", fontFamily: "var(--font)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": {
    fontFamily: "var(--mono)",
    fontSize: "12px",
    maxHeight: "220px",
    scrollbarWidth: "thin",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { display: "flex", padding: "4px 10px" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: "var(--accent-soft)",
    color: "var(--text)",
  },
  ".cm-completionMatchedText": {
    color: "var(--accent-text)",
    fontWeight: "600",
    textDecoration: "none",
  },
  ".cm-completionDetail": {
    marginLeft: "auto",
    paddingLeft: "24px",
    color: "var(--muted)",
    fontStyle: "normal",
  },
  ".cm-panels": { borderColor: "var(--line)", background: "var(--panel)", color: "var(--text)" },
  ".cm-panel.cm-search [name=close]": { color: "var(--muted)" },
  ".cm-textfield, .cm-button": { ...popup, font: "12px var(--font)" },
});

export const appearance = [theme, syntaxHighlighting(highlighting)];
