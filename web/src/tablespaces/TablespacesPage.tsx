import { useQuery } from "@tanstack/react-query";
import { Layers, LayoutList } from "lucide-react";
import { href } from "../lib/route";
import { Empty, Loaded } from "../ui/feedback";
import { WithSidebar } from "../ui/panes";
import { SideLink } from "../ui/SideLink";
import { overviewQuery } from "./api";
import { Overview } from "./Overview";
import { TablespaceView } from "./TablespaceView";

/** `route` is a tablespace's name, or nothing for all of them. */
export function TablespacesPage({ route }: { route: string[] }) {
  const [name] = route;
  const overview = useQuery(overviewQuery);
  const here = href("tablespaces", ...route);
  const sidebar = (close: () => void) => (
    <ul className="side-list scroll">
      <SideLink href={href("tablespaces")} here={here} icon={LayoutList} onClick={close}>
        Overview
      </SideLink>
      {Object.keys(overview.data?.tablespaceMap ?? {}).map((each) => (
        <SideLink
          key={each}
          href={href("tablespaces", each)}
          here={here}
          icon={Layers}
          onClick={close}
        >
          {each}
        </SideLink>
      ))}
    </ul>
  );
  return (
    <WithSidebar label="Tablespaces" sidebar={sidebar}>
      <Loaded query={overview}>
        {({ tablespaceMap, dNodes }) => {
          if (name === undefined)
            return <Overview tablespaces={tablespaceMap} node={Object.values(dNodes)[0]} />;
          const served = new Map(Object.entries(tablespaceMap)).get(name);
          if (!served) return <Empty icon={Layers} title={`There is no tablespace ${name}`} />;
          return <TablespaceView key={name} name={name} served={served} />;
        }}
      </Loaded>
    </WithSidebar>
  );
}
