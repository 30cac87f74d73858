import { EditorView } from "@codemirror/view";

/**
 * Replaces a selection with typed text before the browser can. Chromium would copy the style of each
 * selected word, which is slow for a long selection and which the Content-Security-Policy refuses.
 */
export const typeOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { state } = view;
    const { from, to, empty } = state.selection.main;
    if (inputType !== "insertText" || data === null || empty) return false;
    const replace = () =>
      state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    // One of these puts a typed bracket or quote around the selection.
    if (
      !state.facet(EditorView.inputHandler).some((handle) => handle(view, from, to, data, replace))
    )
      view.dispatch(replace());
    return true;
  },
});
