import type { LucideIcon } from "lucide-react";
import "./panes.css";

interface SideLinkProps {
  href: string;
  /** The address of the page that is shown. */
  here: string;
  icon: LucideIcon;
  onClick: () => void;
  children: string;
}

export function SideLink({ href, here, icon: Icon, onClick, children }: SideLinkProps) {
  return (
    <li>
      <a className="side-item" href={href} aria-current={href === here && "page"} onClick={onClick}>
        <Icon />
        <span className="clip">{children}</span>
      </a>
    </li>
  );
}
