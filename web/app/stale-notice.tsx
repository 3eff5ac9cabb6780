import { useQueryClient } from "@tanstack/react-query";
import { Time } from "../ui/time.tsx";
import { type Staleness, useStaleness } from "./freshness.ts";

const NOTICES: Record<Staleness["cause"], { tone: string; text: string }> = {
  failed: { tone: "bad", text: "This page could not be refreshed, and may be out of date." },
  slow: { tone: "warn", text: "The server is slow to answer, so this page may be out of date." },
  paused: { tone: "plain", text: "This list is not refreshed while you work with it." },
};

/** Says so when a figure on the page is not up to date. It floats, so that no row moves. */
export function StaleNotice() {
  const queries = useQueryClient();
  const staleness = useStaleness();
  if (!staleness) return null;

  async function refresh(): Promise<void> {
    await queries.cancelQueries({ type: "active", predicate: (query) => !query.isStatic() });
    await queries.refetchQueries({ type: "active" });
  }

  const { cause, updatedAt } = staleness;
  return (
    <div className={`notice stale ${NOTICES[cause].tone}`}>
      <p>
        <span role="status">{NOTICES[cause].text}</span>
        {updatedAt !== null && (
          <>
            {" "}
            Last updated <Time at={new Date(updatedAt).toISOString()} />.
          </>
        )}
      </p>
      <button type="button" onClick={refresh}>
        Refresh now
      </button>
    </div>
  );
}
