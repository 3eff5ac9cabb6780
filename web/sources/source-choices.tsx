import { useQuery } from "@tanstack/react-query";
import { useSession } from "../app/session.ts";
import { CheckboxList } from "../ui/checkbox-list.tsx";
import { splitList } from "../ui/format.ts";

const FOR_PORTALS: [string, string][] = [
  ["api", "Events"],
  ["system:tenant", "Alerts, when my other destinations fail"],
];

const FOR_KEYS: [string, string][] = [
  ["api", "Events sent through the API"],
  ["system:tenant", "Alerts, about its own tenant"],
];

const FOR_ALL_TENANTS: [string, string] = ["system", "Alerts, about every tenant"];

const MAX_SOURCES = 1000;

/** The names of the sources that a tenant's destination can have, by id. */
export function useSourceNames(tenant: string): Map<string, string> {
  const { api, caller, isOperator } = useSession();
  const { data } = useQuery({
    queryKey: ["sources of", tenant],
    queryFn: () => api.sources.list({ tenant, limit: MAX_SOURCES }),
    enabled: isOperator,
  });
  if (!isOperator) return new Map(FOR_PORTALS);

  const own = (data?.data ?? []).map(({ id, name }): [string, string] => [id, name]);
  return new Map([...FOR_KEYS, ...(caller.tenant === null ? [FOR_ALL_TENANTS] : []), ...own]);
}

export function SourceNames({ tenant, sources }: { tenant: string; sources: string[] }) {
  const names = useSourceNames(tenant);
  return (
    <ul>
      {sources.map((id) => (
        <li key={id}>{names.get(id) ?? id}</li>
      ))}
    </ul>
  );
}

interface Props {
  tenant: string;
  label: string;
  /** The ids that are ticked, with commas between them. */
  value: string;
  problem?: string;
  onChange: (value: string) => void;
}

export function SourceChoices({ tenant, ...field }: Props) {
  const names = useSourceNames(tenant);
  const ticked = splitList(field.value);
  // A ticked source that was deleted, or is another tenant's, is still listed: it would be saved.
  const ids = [...names.keys(), ...ticked];

  return (
    <>
      <CheckboxList {...field} choices={new Map(ids.map((id) => [id, names.get(id) ?? id]))} />
      {ticked.includes("system") && (
        <p className="notice warn">
          This URL will hear about every tenant. For a customer’s URL, tick only the alerts about
          its own tenant.
        </p>
      )}
    </>
  );
}
