import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { call, path, send } from "../api/http";
import type { RunningQuery } from "../api/types";
import { formatSeconds } from "../lib/format";
import { Button } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Badge } from "../ui/feedback";
import { List, Section } from "../ui/List";

const TONES = { running: "good", waiting: "warning", paused: "neutral" } as const;

export function RunningQueries() {
  const { data: queries = [], refetch } = useQuery({
    queryKey: ["queries"],
    queryFn: () => call<RunningQuery[]>("GET", "/v1/queries"),
    refetchInterval: 1000,
    gcTime: 0,
  });
  // The list moves under the pointer, so the dialog shows which query was picked.
  const [doomed, setDoomed] = useState<RunningQuery>();
  const kill = async ({ id }: RunningQuery) => {
    await send("DELETE", path`/v1/queries/${id}`);
    await refetch();
  };
  return (
    <Section title="Running queries">
      <List
        label="Running queries"
        items={queries}
        none="No query is running."
        columns={[
          {
            title: "Query",
            look: "clip mono",
            cell: ({ text }) => <span title={text}>{text}</span>,
          },
          queries.some(({ user }) => user) && {
            title: "User",
            minor: true,
            cell: ({ user }) => user,
          },
          { title: "Protocol", minor: true, cell: ({ protocol }) => protocol },
          {
            title: "State",
            minor: true,
            cell: ({ state }) => <Badge tone={TONES[state]}>{state}</Badge>,
          },
          { title: "Time", look: "number", cell: ({ seconds }) => formatSeconds(seconds) },
          {
            title: "",
            look: "tight",
            cell: (query) => (
              <Button look="danger" onClick={() => setDoomed(query)}>
                Kill
              </Button>
            ),
          },
        ]}
      />
      {doomed && (
        <ActionDialog
          title="Kill this query?"
          verb="Kill"
          destructive
          action={() => kill(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          <pre className="value-whole">{doomed.text}</pre>
          <p className="muted">A statement that is killed changes nothing.</p>
        </ActionDialog>
      )}
    </Section>
  );
}
