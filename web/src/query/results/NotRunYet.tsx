import { useQuery } from "@tanstack/react-query";
import { SquareTerminal } from "lucide-react";
import { tablesQuery } from "../../api/catalog";
import { NoTables } from "../../catalog/NoTables";
import { MOD_KEY } from "../../lib/format";
import { Empty } from "../../ui/feedback";

export function NotRunYet({ database }: { database: string }) {
  const { data, isPending } = useQuery(tablesQuery(database));
  if (isPending) return null;
  if (data?.tables.length === 0 && data.wideTables.length === 0)
    return <NoTables database={database} />;
  return (
    <Empty icon={SquareTerminal} title="Results appear here">
      {MOD_KEY}+Enter runs the selection, or else everything. Ctrl+Space completes a name.
    </Empty>
  );
}
