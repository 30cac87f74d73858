import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useRight } from "../api/identity";
import { formatCount, formatTime } from "../lib/format";
import { Button } from "../ui/Button";
import { ActionDialog } from "../ui/Dialog";
import { Badge, Loaded } from "../ui/feedback";
import { List, Section } from "../ui/List";
import { switchVersion, versionsQuery, type Tablespace } from "./api";
import { Deployments } from "./Deployments";

export function Versions({ name, served }: { name: string; served: Tablespace }) {
  const versions = useQuery(versionsQuery(name));
  const maySwitch = useRight("admin", name);
  const [chosen, setChosen] = useState<Tablespace>();
  const ageOf = ({ version }: Tablespace) =>
    BigInt(served.version.rawJSON) - BigInt(version.rawJSON);
  const verbFor = (version: Tablespace) => (ageOf(version) > 0 ? "Roll back" : "Roll forward");
  const action = (version: Tablespace) => {
    if (ageOf(version) === 0n) return <Badge tone="good">serving</Badge>;
    return maySwitch && <Button onClick={() => setChosen(version)}>{verbFor(version)}</Button>;
  };
  return (
    <div className="scroll padded sections">
      <Loaded query={versions}>
        {(kept) => (
          <List
            label="Versions"
            items={kept}
            columns={[
              { title: "Version", look: "mono", cell: ({ version }) => version.rawJSON },
              { title: "Deployed", cell: ({ creationDate }) => formatTime(creationDate) },
              {
                title: "Partitions",
                minor: true,
                look: "number",
                cell: ({ partitionMap }) => formatCount(partitionMap.partitionEntries.length),
              },
              { title: "", look: "number", cell: action },
            ]}
          />
        )}
      </Loaded>
      <Section title="Deployments">
        <Deployments tablespace={name} />
      </Section>
      {chosen && (
        <ActionDialog
          title={`Serve another version of ${name}?`}
          verb={verbFor(chosen)}
          action={() => switchVersion(name, chosen.version)}
          onClose={() => setChosen(undefined)}
        >
          <p>
            Queries switch at once to version <code>{chosen.version.rawJSON}</code>, of{" "}
            {formatTime(chosen.creationDate)}. The present one is kept.
          </p>
        </ActionDialog>
      )}
    </div>
  );
}
