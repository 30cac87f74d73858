import { useMutation } from "@tanstack/react-query";
import { Database, FileUp, Sparkles } from "lucide-react";
import { refreshData } from "../api/cache";
import { call } from "../api/http";
import { useRight } from "../api/identity";
import type { Sample } from "../api/types";
import { href } from "../lib/route";
import { useDrafts } from "../query/drafts";
import { Button } from "../ui/Button";
import { Empty, ErrorNotice } from "../ui/feedback";

/** What an empty database offers. */
export function NoTables({ database }: { database: string }) {
  const drafts = useDrafts();
  const mayCreate = useRight("admin", database);
  const load = useMutation({
    mutationFn: async () => {
      const sample = await call<Sample>("POST", "/v1/sample-data", { body: { database } });
      drafts.open(
        sample.queries.map((query) => ({ ...query, language: "sql", database: sample.database })),
        { run: true },
      );
      await refreshData();
    },
  });
  if (!mayCreate)
    return <Empty icon={Database} title={`The database “${database}” has no tables`} />;
  return (
    <Empty
      icon={Database}
      title={`The database “${database}” has no tables yet`}
      actions={
        <>
          <Button
            look="primary"
            icon={Sparkles}
            disabled={load.isPending}
            onClick={() => load.mutate()}
          >
            {load.isPending ? "Loading…" : "Load sample data"}
          </Button>
          <a className="button" href={href("import", database)}>
            <FileUp />
            Create a table from a file
          </a>
          <ErrorNotice error={load.error} />
        </>
      }
    >
      Start with some made-up flights and queries to try on them, or bring your own data.
    </Empty>
  );
}
