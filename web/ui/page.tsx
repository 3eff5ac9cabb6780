import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";

interface PageProps {
  title: string;
  parent?: { to: string; title: string };
  badge?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badge, lead, actions, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · Reknock`;
  }, [title]);

  return (
    <div className="page stack">
      <header className="page-head">
        <div>
          {parent && (
            <Link to={parent.to} className="parent">
              {parent.title}
            </Link>
          )}
          <div className="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        <div className="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

interface CardProps {
  title: string;
  actions?: ReactNode;
  /** Removes the card's padding, for content such as a table that has its own. */
  isFlush?: boolean;
  children: ReactNode;
}

export function Card({ title, actions, isFlush = false, children }: CardProps) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        <div className="row">{actions}</div>
      </header>
      <div className={isFlush ? undefined : "padded stack"}>{children}</div>
    </section>
  );
}

/** A list of labels and values. Entries with no value are left out. */
export function DescriptionList({
  of,
  isStacked,
}: {
  of: Record<string, ReactNode>;
  isStacked?: boolean;
}) {
  const given = Object.entries(of).filter(([, value]) => value || value === 0);
  return (
    <dl className={isStacked ? "facts stacked" : "facts"}>
      {given.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export type Tone = "good" | "warn" | "bad" | "plain";

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }) {
  return <span className={`badge ${tone}`}>{children}</span>;
}
