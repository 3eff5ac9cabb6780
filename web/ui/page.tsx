import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { lastRouteTo, pathOf, RETURN } from "../app/navigation.ts";
import { useSession } from "../app/session.ts";

interface Parent {
  to: string;
  title: string;
}

interface PageProps {
  title: string;
  /** The page to go back to. Of several, it is the one that the user was on last, or the first. */
  parent?: Parent | Parent[];
  badge?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badge, lead, actions, children }: PageProps) {
  const product = useSession().isOperator ? "Reknock" : "Webhooks";
  useEffect(() => {
    document.title = `${title} · ${product}`;
  }, [title, product]);

  return (
    <div className="page stack">
      <header className="page-head">
        <div>
          {parent && <ParentLink parents={[parent].flat()} />}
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

/** Leads back to a list with the filters, page and scroll position that it was left with. */
function ParentLink({ parents }: { parents: Parent[] }) {
  const route = lastRouteTo(parents.map(({ to }) => to)) ?? parents[0]?.to ?? "/";
  return (
    <Link to={route} state={RETURN} className="parent">
      {parents.find(({ to }) => to === pathOf(route))?.title}
    </Link>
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
