import { Link } from "wouter";
import type { AuditEntry } from "../../src/client/index.ts";
import { AUDIT_ACTIONS } from "../../src/model/audit-actions.ts";
import { useFilters, withFilters } from "../app/location.ts";
import { useSession } from "../app/session.ts";
import { ChoiceFilter, TextFilter, TimeFilter } from "../ui/filters.tsx";
import { Folded } from "../ui/folded.tsx";
import { DescriptionList, Page } from "../ui/page.tsx";
import { Paged } from "../ui/paged.tsx";
import { Empty } from "../ui/states.tsx";
import { ExactTime } from "../ui/time.tsx";

const FILTERS = ["tenant", "actorId", "action", "resourceId", "since", "until"] as const;
const ACTIONS = {
  "": "Any action",
  ...Object.fromEntries(AUDIT_ACTIONS.map((name) => [name, name])),
};

const ACTOR_KINDS = {
  key: "A key",
  portal: "The portal",
  program: "The embedding program",
  cli: "reknock keys",
};

export function AuditLogPage() {
  const { api } = useSession();
  const [filters, change] = useFilters(FILTERS);
  const query = { ...filters, action: AUDIT_ACTIONS.find((name) => name === filters.action) };
  const bind = (name: (typeof FILTERS)[number]) => ({
    value: filters[name],
    onChange: (value: string) => change({ [name]: value }),
  });

  return (
    <Page title="Audit log" lead="Who changed what, and who read a secret.">
      <search className="filters">
        <ChoiceFilter label="Action" options={ACTIONS} {...bind("action")} value={query.action} />
        <TextFilter label="Tenant" {...bind("tenant")} />
        <TextFilter label="Resource id" {...bind("resourceId")} />
        <TextFilter label="Key or link id" {...bind("actorId")} />
        <TimeFilter label="From" {...bind("since")} />
        <TimeFilter label="To" isEnd {...bind("until")} />
      </search>
      <div className="card">
        <Paged
          name={["audit log", query]}
          read={(page) => api.auditLog.list({ ...query, ...page })}
          empty={<Empty title="No entry matches" />}
        >
          {(entries) => (
            <ul className="items">
              {entries.map((entry) => (
                <Entry key={entry.id} entry={entry} />
              ))}
            </ul>
          )}
        </Paged>
      </div>
    </Page>
  );
}

function Entry({
  entry: { at, actor, action, resourceId, tenant, changes },
}: {
  entry: AuditEntry;
}) {
  const filterLink = (filters: Record<string, string>, text: string) => (
    <Link to={withFilters("/audit-log", filters)}>{text}</Link>
  );
  const changed = Object.entries(changes);

  return (
    <li className="stack">
      <div className="row apart">
        <h2>{action}</h2>
        <span className="muted">
          <ExactTime at={at} />
        </span>
      </div>
      <DescriptionList
        of={{
          By: filterLink({ actorId: actor.id }, actor.name ?? ACTOR_KINDS[actor.kind]),
          Of: resourceId && filterLink({ resourceId }, resourceId),
          Tenant: tenant && filterLink({ tenant }, tenant),
        }}
      />
      {changed.length > 0 && (
        <Folded
          title={changed.map(([field]) => field).join(", ")}
          text={changed.map(describeChange).join("\n")}
        />
      )}
    </li>
  );
}

function describeChange([field, { from, to }]: [string, AuditEntry["changes"][string]]): string {
  return `${field}: ${JSON.stringify(from)} → ${JSON.stringify(to)}`;
}
