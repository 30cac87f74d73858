import type { ReactNode } from "react";
import { Facts } from "./feedback";
import "./panes.css";

interface PageHeadProps {
  title: string;
  badge?: ReactNode;
  description?: string;
  facts?: Record<string, ReactNode>;
  /** Buttons. */
  children?: ReactNode;
}

export function PageHead({ title, badge, description, facts, children }: PageHeadProps) {
  return (
    <header className="page-head">
      <div className="row wrap">
        <h1>{title}</h1>
        {badge}
        <div className="row push">{children}</div>
      </div>
      {description && <p className="muted">{description}</p>}
      {facts && <Facts facts={facts} />}
    </header>
  );
}
