import { Layers, Rocket } from "lucide-react";
import { useState } from "react";
import type { SploutNode } from "../api/types";
import { formatBytes, formatCount, formatSeconds, formatTime } from "../lib/format";
import { href } from "../lib/route";
import { Button } from "../ui/Button";
import { Empty, Notice } from "../ui/feedback";
import { List, Section } from "../ui/List";
import { PageHead } from "../ui/PageHead";
import type { Tablespace } from "./api";
import { DeployDialog, Deployments } from "./Deployments";

function factsOf({
  nQueries,
  failedQueries,
  slowQueries,
  average,
  occupiedSpaceInDisk,
  freeSpaceInDisk,
}: SploutNode) {
  return {
    Queries: formatCount(nQueries),
    Failed: formatCount(failedQueries),
    Slow: formatCount(slowQueries),
    "Mean time": typeof average === "number" ? formatSeconds(average / 1000) : undefined,
    "On disk": formatBytes(occupiedSpaceInDisk),
    "Free on disk": formatBytes(freeSpaceInDisk * 1024),
  };
}

export function Overview({
  tablespaces,
  node,
}: {
  tablespaces: Record<string, Tablespace>;
  node?: SploutNode;
}) {
  const [deploying, setDeploying] = useState(false);
  const served = Object.entries(tablespaces);
  return (
    <div className="scroll">
      <div className="document">
        <PageHead title="Tablespaces" facts={node && served.length > 0 ? factsOf(node) : undefined}>
          <Button icon={Rocket} onClick={() => setDeploying(true)}>
            Deploy
          </Button>
        </PageHead>
        {node && node.systemStatus !== "UP" && (
          <Notice tone="error">
            At {formatTime(node.lastExceptionTime)}: {node.systemStatus}
          </Notice>
        )}
        {served.length === 0 ? (
          <div className="card">
            <Empty icon={Layers} title="No tablespace is being served">
              A tablespace is a read-only, versioned set of tables that is split by key. Build one
              with <code>colonnade tablespace generate</code>, then deploy its folder.
            </Empty>
          </div>
        ) : (
          <List
            label="Tablespaces"
            items={served}
            columns={[
              { title: "Name", cell: ([name]) => <a href={href("tablespaces", name)}>{name}</a> },
              { title: "Version served", look: "mono", cell: ([, { version }]) => version.rawJSON },
              {
                title: "Deployed",
                minor: true,
                cell: ([, { creationDate }]) => formatTime(creationDate),
              },
              {
                title: "Partitions",
                look: "number",
                cell: ([, { partitionMap }]) => formatCount(partitionMap.partitionEntries.length),
              },
            ]}
          />
        )}
        <Section title="Deployments">
          <Deployments />
        </Section>
      </div>
      {deploying && <DeployDialog onClose={() => setDeploying(false)} />}
    </div>
  );
}
