import type { ReactNode } from "react";

export interface ListColumn<T> {
  title: string;
  /** One of the classes that layout.css gives the cells of a list. */
  look?: "number" | "tight" | "clip" | "mono" | "clip mono" | "clip muted";
  /** Left out of a narrow window. */
  minor?: boolean;
  cell: (item: T) => ReactNode;
}

interface ListProps<T> {
  label: string;
  items: readonly T[];
  /** What to say if there are no items. */
  none?: string;
  columns: readonly (ListColumn<T> | false)[];
}

function classes(look = "", minor = false): string {
  return minor ? `${look} wide-only` : look;
}

/** A short table whose cells may hold anything. Results of any size go in a Grid. */
export function List<T>({ label, items, none = "There are none.", columns }: ListProps<T>) {
  if (items.length === 0) return <p className="card padded muted">{none}</p>;
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="card">
      <table className="list" aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ title, look, minor }, index) => (
              <th key={index} className={classes(look === "number" ? look : undefined, minor)}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {items.map((item, row) => (
            <tr key={row}>
              {shown.map(({ look, minor, cell }, index) => (
                <td key={index} className={classes(look, minor)}>
                  {cell(item)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="stack" aria-label={title}>
      <div className="row wrap">
        <h2>{title}</h2>
        <div className="row push">{aside}</div>
      </div>
      {children}
    </section>
  );
}
