import { useState } from "react";
import { matches } from "../../catalog/entries";
import { formatSeconds, formatTime } from "../../lib/format";
import { Button } from "../../ui/Button";
import { SearchBox } from "../../ui/Field";
import { useDrafts } from "../drafts";
import { useHistory } from "../history";

export function HistoryList({ onOpen }: { onOpen: () => void }) {
  const { entries, clear } = useHistory();
  const drafts = useDrafts();
  const [search, setSearch] = useState("");
  if (entries.length === 0)
    return <p className="side-note">The queries that you run in this browser appear here.</p>;
  return (
    <>
      <SearchBox label="Search the history" value={search} onChange={setSearch} />
      <ul className="side-list scroll">
        {entries
          .filter(({ text }) => matches(text, search))
          .map((query) => (
            <li key={query.text}>
              <button
                className="side-item past-query"
                onClick={() => {
                  drafts.open([query]);
                  onOpen();
                }}
              >
                <code>{query.text.slice(0, 200)}</code>
                <small className="row">
                  {formatTime(query.ranAt)}
                  <span className={query.failed ? "push failed" : "push"}>
                    {query.failed ? "failed" : formatSeconds(query.seconds)}
                  </span>
                </small>
              </button>
            </li>
          ))}
      </ul>
      <Button look="quiet" onClick={clear}>
        Clear the history
      </Button>
    </>
  );
}
