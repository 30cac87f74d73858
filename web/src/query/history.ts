import { useUser } from "../api/identity";
import { useStored } from "../lib/stored";
import type { QueryText } from "./drafts";

const MAX_ENTRIES = 200;
/** A browser stores about 5 million characters for a site. */
const MAX_CHARACTERS = 10_000;

export interface PastQuery extends QueryText {
  ranAt: number;
  seconds: number;
  failed: boolean;
}

const NONE: PastQuery[] = [];

/** What this user has run in this browser, newest first. */
export function useHistory() {
  const [entries, update] = useStored(`history.${useUser()}`, NONE);
  const record = (query: PastQuery) => {
    if (query.text.length > MAX_CHARACTERS) return;
    update((old) =>
      [query, ...old.filter(({ text }) => text !== query.text)].slice(0, MAX_ENTRIES),
    );
  };
  return { entries, record, clear: () => update(() => NONE) };
}
