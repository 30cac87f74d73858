import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Rocket, Trash2 } from "lucide-react";
import { useState } from "react";
import { useRight } from "../api/identity";
import { formatBytes, formatCount, formatTime } from "../lib/format";
import { href, navigate } from "../lib/route";
import { Button, IconButton } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Loaded } from "../ui/feedback";
import { PageHead } from "../ui/PageHead";
import { Tabs } from "../ui/Tabs";
import { contentsQuery, dropTablespace, type Tablespace } from "./api";
import { Partitions, Tables } from "./contents";
import { DeployDialog } from "./Deployments";
import { QueryBox } from "./QueryBox";
import { Versions } from "./Versions";

const VIEWS = [
  ["query", "Query"],
  ["tables", "Tables"],
  ["partitions", "Partitions"],
  ["versions", "Versions"],
] as const;

export function TablespaceView({ name, served }: { name: string; served: Tablespace }) {
  const contents = useQuery({
    ...contentsQuery(name, served.version),
    placeholderData: keepPreviousData,
  });
  const isAdmin = useRight("admin", name);
  const [view, setView] = useState<(typeof VIEWS)[number][0]>("query");
  const [dialog, setDialog] = useState<"deploy" | "drop">();
  const facts = {
    "Version served": served.version.rawJSON,
    Deployed: formatTime(served.creationDate),
    Partitions: formatCount(served.partitionMap.partitionEntries.length),
    "On disk": contents.data ? formatBytes(contents.data.bytes) : undefined,
  };
  const deployed = () => {
    setDialog(undefined);
    setView("versions");
  };
  const drop = async () => {
    await dropTablespace(name);
    navigate(href("tablespaces"));
  };
  return (
    <>
      <PageHead title={name} facts={facts}>
        {isAdmin && (
          <>
            <Button icon={Rocket} onClick={() => setDialog("deploy")}>
              Deploy
            </Button>
            <IconButton icon={Trash2} label={`Drop ${name}`} onClick={() => setDialog("drop")} />
          </>
        )}
      </PageHead>
      <Tabs label="View" options={VIEWS} value={view} onChange={setView} />
      {/* A version that cannot be read must not keep the user from rolling back. */}
      {view === "versions" && <Versions name={name} served={served} />}
      <div className="fill" hidden={view === "versions"}>
        <Loaded query={contents}>
          {(loaded) =>
            loaded && (
              <>
                <div className="fill" hidden={view !== "query"}>
                  <QueryBox name={name} contents={loaded} />
                </div>
                {view === "tables" && <Tables contents={loaded} />}
                {view === "partitions" && <Partitions contents={loaded} />}
              </>
            )
          }
        </Loaded>
      </div>
      {dialog === "deploy" && <DeployDialog tablespace={name} onClose={deployed} />}
      {dialog === "drop" && (
        <ActionDialog
          title={`Drop ${name}?`}
          verb="Drop"
          destructive
          action={drop}
          onClose={() => setDialog(undefined)}
        >
          <p>Every version is deleted from the server, and queries of it fail from then on.</p>
        </ActionDialog>
      )}
    </>
  );
}
