import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import "./feedback.css";

export type Tone = "neutral" | "good" | "warning" | "error";

const ICONS = { neutral: Info, good: CircleCheck, warning: TriangleAlert, error: CircleAlert };

export function Notice({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : "status"}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

export function ErrorNotice({ error }: { error: { message: string } | null | undefined }) {
  return error && <Notice tone="error">{error.message}</Notice>;
}

export function Badge({ tone = "neutral", children }: { tone?: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

/** Says why there is nothing to show, and what to do about it. */
export function Empty({ icon: Icon, title, actions, children }: EmptyProps) {
  return (
    <div className="empty">
      <Icon />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

export function Loading({ children }: { children?: ReactNode }) {
  return (
    <div className="empty loading" role="status" aria-label="Loading">
      <div className="spinner" />
      {children}
    </div>
  );
}

/** Shows a request's answer, or else its progress or its failure. */
export function Loaded<T>({
  query,
  children,
}: {
  query: Pick<UseQueryResult<T>, "data" | "error">;
  children: (data: T) => ReactNode;
}) {
  if (query.error) {
    return (
      <div className="padded">
        <ErrorNotice error={query.error} />
      </div>
    );
  }
  return query.data === undefined ? <Loading /> : children(query.data);
}

/** A bar that is filled to `share`, from 0 to 1. */
export function Meter({ label, share }: { label: string; share: number }) {
  return (
    <div
      className="meter"
      role="progressbar"
      aria-label={label}
      aria-valuenow={Math.round(share * 100)}
    >
      <div style={{ width: `${share * 100}%` }} />
    </div>
  );
}

/** Labelled values in a row. Those that are undefined are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(facts).map(
        ([label, value]) =>
          value !== undefined && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
