import { useQuery } from "@tanstack/react-query";
import { Compass, Unplug } from "lucide-react";
import { useEffect } from "react";
import { databasesQuery, wordsQuery } from "../api/catalog";
import { identityQuery } from "../api/identity";
import { ImportPage } from "../import/ImportPage";
import { useRoute } from "../lib/route";
import { useTheme } from "../lib/theme";
import { DraftsProvider } from "../query/drafts";
import { QueryPage } from "../query/QueryPage";
import { StatusPage } from "../status/StatusPage";
import { TablesPage } from "../tables/TablesPage";
import { TablespacesPage } from "../tablespaces/TablespacesPage";
import { Button } from "../ui/Button";
import { Empty, Loading } from "../ui/feedback";
import { Guard } from "./Guard";
import { LogIn } from "./LogIn";
import { PAGES, TopBar } from "./TopBar";
import "./app.css";

function Pages() {
  const [page = "query", ...rest] = useRoute();
  const title = PAGES.find(({ id }) => id === page)?.title;
  useEffect(() => {
    document.title = title ? `${title} · Colonnade` : "Colonnade";
  }, [title]);

  // Every page starts from these two.
  const databases = useQuery(databasesQuery);
  const words = useQuery(wordsQuery);
  if (!databases.isFetched || !words.isFetched) return <Loading />;

  return (
    <DraftsProvider>
      <TopBar page={page} />
      <main className="fill">
        {/* These stay, so that a query or an upload goes on while another page is shown. */}
        <div className="fill" hidden={page !== "query"}>
          <Guard>
            <QueryPage visible={page === "query"} />
          </Guard>
        </div>
        <div className="fill" hidden={page !== "import"}>
          <Guard>
            <ImportPage />
          </Guard>
        </div>
        <Guard key={page}>
          {page === "tables" && <TablesPage route={rest} />}
          {page === "tablespaces" && <TablespacesPage route={rest} />}
          {page === "status" && <StatusPage />}
          {!title && <Empty icon={Compass} title="There is no such page" />}
        </Guard>
      </main>
    </DraftsProvider>
  );
}

export function App() {
  useTheme();
  const { data: identity, error, refetch } = useQuery(identityQuery);
  if (identity) return identity.loggedIn ? <Pages key={identity.user} /> : <LogIn />;
  if (!error) return <Loading />;
  return (
    <Empty
      icon={Unplug}
      title="The console cannot start"
      actions={<Button onClick={() => void refetch()}>Try again</Button>}
    >
      {error.message}
    </Empty>
  );
}
