import { Activity, FileUp, Layers, LogOut, Moon, SquareTerminal, Sun, Table2 } from "lucide-react";
import { send } from "../api/http";
import { useUser } from "../api/identity";
import { href } from "../lib/route";
import { useTheme } from "../lib/theme";
import { IconButton } from "../ui/Button";
import logo from "./logo.svg";

export const PAGES = [
  { id: "query", title: "Query", icon: SquareTerminal },
  { id: "tables", title: "Tables", icon: Table2 },
  { id: "import", title: "Import", icon: FileUp },
  { id: "tablespaces", title: "Tablespaces", icon: Layers },
  { id: "status", title: "Status", icon: Activity },
];

/** Loading the page anew leaves none of this user's data in memory. */
function logOut() {
  void send("DELETE", "/v1/login").finally(() => location.reload());
}

export function TopBar({ page }: { page: string }) {
  const user = useUser();
  const { other, toggle } = useTheme();
  return (
    <header className="top-bar">
      <div className="brand row">
        <img src={logo} alt="" width={22} height={22} />
        <span className="wide-only">Colonnade</span>
      </div>
      <nav aria-label="Pages">
        {PAGES.map(({ id, title, icon: Icon }) => (
          <a
            key={id}
            href={href(id)}
            aria-label={title}
            aria-current={id === page ? "page" : undefined}
          >
            <Icon />
            <span>{title}</span>
          </a>
        ))}
      </nav>
      {user && <span className="muted clip wide-only">{user}</span>}
      {user && <IconButton icon={LogOut} label="Log out" onClick={logOut} />}
      <IconButton
        icon={other === "dark" ? Moon : Sun}
        label={`Use the ${other} theme`}
        onClick={toggle}
      />
    </header>
  );
}
