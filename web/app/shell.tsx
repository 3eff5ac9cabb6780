import { type ReactNode, Suspense, useRef } from "react";
import { Link, useLocation } from "wouter";
import logo from "../logo.svg";
import { formatCount, sum } from "../ui/format.ts";
import { Loading } from "../ui/states.tsx";
import { Time } from "../ui/time.tsx";
import { ErrorBoundary } from "./error-boundary.tsx";
import { useStatus } from "./queries.ts";
import { useSession } from "./session.ts";
import { StaleNotice } from "./stale-notice.tsx";
import { SIGNED_OUT_OF_PORTAL, setToken } from "./token.ts";
import { confirmLeaving } from "./unsaved-edits.ts";
import { useRestoredPlace } from "./use-place.ts";

/** The layout around every page: the sidebar with its navigation, and the main area. */
export function Shell({ children }: { children: ReactNode }) {
  const { caller, isOperator, isAdmin, managesAllTenants } = useSession();
  const [path] = useLocation();
  const deadLetters = sum(Object.values(useStatus().data?.deadLetters ?? {}));
  const main = useRef<HTMLElement>(null);
  useRestoredPlace(main);
  const signOut = () => setToken(isOperator ? null : SIGNED_OUT_OF_PORTAL);

  return (
    <div className="shell">
      <header className="sidebar">
        <div className="brand">
          <img src={logo} alt="" width={22} height={22} />
          <span className="clipped">{caller.tenant ?? "Reknock"}</span>
        </div>
        <nav aria-label="Main">
          <Tab to="/">Overview</Tab>
          <Tab to="/destinations">Destinations</Tab>
          <Tab to="/deliveries">Deliveries</Tab>
          <Tab to="/dead-letters">
            Dead letters
            {deadLetters > 0 && <span className="count">{formatCount(deadLetters)}</span>}
          </Tab>
          <Tab to="/events">Events</Tab>
          {isOperator && <Tab to="/sources">Sources</Tab>}
          <Tab to="/event-types">Event types</Tab>
          {isOperator && <Tab to="/tenants">Tenants</Tab>}
          {isAdmin && <Tab to="/portal-links">Portal links</Tab>}
          {managesAllTenants && <Tab to="/keys">Keys</Tab>}
          {isOperator && <Tab to="/audit-log">Audit log</Tab>}
          <Tab to="/reference">API reference</Tab>
        </nav>
        <div className="caller">
          <span className="muted">
            {caller.expiresAt ? (
              <>
                {isOperator ? "Key" : "Link"} expires <Time at={caller.expiresAt} />
              </>
            ) : (
              `${isAdmin ? "Admin" : "Read-only"} key`
            )}
          </span>
          <button type="button" className="quiet" onClick={() => confirmLeaving(signOut)}>
            Sign out
          </button>
        </div>
      </header>
      <main ref={main} tabIndex={-1}>
        <ErrorBoundary key={path}>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </ErrorBoundary>
        <StaleNotice />
      </main>
    </div>
  );
}

function Tab({ to, children }: { to: string; children: ReactNode }) {
  const [path] = useLocation();
  const isCurrent = path === to || path.startsWith(`${to}/`);
  return (
    <Link to={to} aria-current={isCurrent ? "page" : undefined}>
      {children}
    </Link>
  );
}
