import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { formatTime } from "../lib/format";
import { Button } from "../ui/Button";
import { ActionDialog, Dialog } from "../ui/Dialog";
import { Badge, ErrorNotice, Facts, Loaded } from "../ui/feedback";
import { TextField } from "../ui/Field";
import { List } from "../ui/List";
import { cancelDeployment, deploy, deploymentsQuery } from "./api";

const TONES = { ongoing: "warning", finished: "good", failed: "error" } as const;

export function DeployDialog({
  tablespace = "",
  onClose,
}: {
  tablespace?: string;
  onClose: () => void;
}) {
  const [name, setName] = useState(tablespace);
  const [folder, setFolder] = useState("");
  return (
    <ActionDialog
      title={tablespace ? `Deploy a version of ${tablespace}` : "Deploy a tablespace"}
      verb="Deploy"
      action={() => deploy(name, folder)}
      onClose={onClose}
    >
      {!tablespace && <TextField label="Tablespace" required value={name} onChange={setName} />}
      <TextField
        label="Folder on the server"
        hint="The one that holds partition-map, in the warehouse or under an --allow-folder."
        required
        value={folder}
        onChange={setFolder}
      />
      <p className="muted">Any present version is served until the new one is ready.</p>
    </ActionDialog>
  );
}

/** The latest deploys, of one tablespace or of all. */
export function Deployments({ tablespace }: { tablespace?: string }) {
  const deployments = useQuery(deploymentsQuery);
  const cancel = useMutation({ mutationFn: cancelDeployment });
  const [openVersion, setOpenVersion] = useState<string>();
  const opened = deployments.data?.find(({ version }) => version.rawJSON === openVersion);
  return (
    <>
      <ErrorNotice error={cancel.error} />
      <Loaded query={deployments}>
        {(all) => (
          <List
            label="Deployments"
            none="Nothing has been deployed since the server started."
            items={all.filter(
              ({ tablespacesDeployed }) =>
                tablespace === undefined || tablespacesDeployed.includes(tablespace),
            )}
            columns={[
              {
                title: "Started",
                minor: true,
                look: "tight",
                cell: ({ date }) => formatTime(Date.parse(`${date.replace(" ", "T")}Z`)),
              },
              {
                title: "Tablespaces",
                cell: ({ tablespacesDeployed }) => tablespacesDeployed.join(", "),
              },
              {
                title: "Version",
                look: "mono",
                minor: true,
                cell: ({ version }) => version.rawJSON,
              },
              { title: "State", cell: ({ state }) => <Badge tone={TONES[state]}>{state}</Badge> },
              {
                title: "Detail",
                minor: true,
                look: "clip muted",
                cell: ({ state, dataURIs, logMessages }) =>
                  state === "finished" ? `From ${dataURIs.join(", ")}` : logMessages.at(-1),
              },
              {
                title: "",
                look: "tight",
                cell: ({ version, state }) => (
                  <div className="row">
                    {state === "ongoing" && (
                      <Button look="danger" onClick={() => cancel.mutate(version)}>
                        Cancel
                      </Button>
                    )}
                    <Button
                      className="push"
                      look="quiet"
                      onClick={() => setOpenVersion(version.rawJSON)}
                    >
                      Log
                    </Button>
                  </div>
                ),
              },
            ]}
          />
        )}
      </Loaded>
      {opened && (
        <Dialog
          title={`Deploy of version ${opened.version.rawJSON}`}
          onClose={() => setOpenVersion(undefined)}
        >
          <Facts facts={{ From: opened.dataURIs.join(", ") }} />
          <pre className="value-whole">{opened.logMessages.join("\n")}</pre>
        </Dialog>
      )}
    </>
  );
}
