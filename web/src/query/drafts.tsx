import { createContext, use, useState, type ReactNode } from "react";
import { useHomeDatabase } from "../api/catalog";
import { useUser } from "../api/identity";
import type { Language } from "../api/types";
import { href, navigate } from "../lib/route";
import { useStored } from "../lib/stored";

export interface QueryText {
  language: Language;
  database: string;
  text: string;
}

/** One tab of the editor. */
export interface Draft extends QueryText {
  id: string;
  name: string;
}

type NewDraft = QueryText & { name?: string };

interface Drafts {
  all: Draft[];
  active: Draft;
  /** The draft that is to run as soon as it is shown. */
  runRequest: { id: string } | undefined;
  select: (id: string) => void;
  /** Goes to the editor, with a tab for each query and the first in front. */
  open: (queries: NewDraft[], options?: { run: boolean }) => void;
  add: () => void;
  change: (id: string, part: Partial<Draft>) => void;
  close: (id: string) => void;
}

const DraftsContext = createContext<Drafts | undefined>(undefined);

export function useDrafts(): Drafts {
  const drafts = use(DraftsContext);
  if (!drafts) throw new Error("useDrafts needs a DraftsProvider");
  return drafts;
}

function makeDraft(query: NewDraft, others: Draft[]): Draft {
  let number = 1;
  while (others.some(({ name }) => name === `Query ${number}`)) number++;
  const { language, database, text, name = `Query ${number}` } = query;
  return { id: Math.random().toString(36).slice(2), name, language, database, text };
}

/** Keeps the editor's tabs in this browser, apart for each user. There is always one. */
export function DraftsProvider({ children }: { children: ReactNode }) {
  const blank: NewDraft = { language: "sql", database: useHomeDatabase(), text: "" };
  const [first] = useState<[Draft]>(() => [makeDraft(blank, [])]);
  const [all, update] = useStored<Draft[]>(`drafts.${useUser()}`, first);
  const [activeId, select] = useState(() => sessionStorage.getItem("colonnade.draft") ?? "");
  const [runRequest, setRunRequest] = useState<{ id: string }>();
  const active = all.find(({ id }) => id === activeId) ?? all[0] ?? first[0];

  const show = (id: string) => {
    sessionStorage.setItem("colonnade.draft", id);
    select(id);
  };

  const open: Drafts["open"] = (queries, options) =>
    update((old) => {
      const kept = old.filter(({ text }) => text !== "");
      const [front] = queries.map((query) => {
        const same = kept.find(
          ({ text, database, language }) =>
            text === query.text && database === query.database && language === query.language,
        );
        if (same) return same;
        const made = makeDraft(query, kept);
        kept.push(made);
        return made;
      });
      if (!front) return old;
      show(front.id);
      if (options?.run) setRunRequest({ id: front.id });
      navigate(href("query"));
      return kept;
    });

  const add = () => {
    const made = makeDraft({ language: active.language, database: active.database, text: "" }, all);
    update((old) => [...old, made]);
    show(made.id);
  };

  const close = (id: string) => {
    const rest = all.filter((draft) => draft.id !== id);
    const neighbour = rest[Math.max(all.indexOf(active) - 1, 0)];
    update(() => (neighbour ? rest : [makeDraft(blank, [])]));
    if (neighbour && id === active.id) show(neighbour.id);
  };

  const change: Drafts["change"] = (id, part) =>
    update((old) => old.map((draft) => (draft.id === id ? { ...draft, ...part } : draft)));

  return (
    <DraftsContext value={{ all, active, runRequest, select: show, open, add, change, close }}>
      {children}
    </DraftsContext>
  );
}
