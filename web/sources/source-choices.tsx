import { useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { useSession } from "../app/session.ts";
import { splitList } from "../ui/format.ts";

const BUILT_IN: [string, string][] = [
  ["api", "Events sent through the API"],
  ["system", "Alerts, about every tenant"],
];

const MAX_SOURCES = 1000;

/** The names of the sources that a tenant's destination can have, by id. */
export function useSourceNames(tenant: string): Map<string, string> {
  const { api } = useSession();
  const { data } = useQuery({
    queryKey: ["sources of", tenant],
    queryFn: () => api.sources.list({ tenant, limit: MAX_SOURCES }),
  });
  const own = (data?.data ?? []).map(({ id, name }): [string, string] => [id, name]);
  return new Map([...BUILT_IN, ...own]);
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

export function SourceChoices({ tenant, label, value, problem, onChange }: Props) {
  const problemId = useId();
  const names = useSourceNames(tenant);
  const ticked = splitList(value);
  // A ticked source that was deleted, or is another tenant's, is still listed: it would be saved.
  const ids = [...new Set([...names.keys(), ...ticked])];

  function toggle(id: string): void {
    const next = ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id];
    onChange(next.join(", "));
  }

  return (
    <fieldset className="choices" aria-describedby={problem && problemId}>
      <legend>{label}</legend>
      <ul>
        {ids.map((id) => (
          <li key={id}>
            <label>
              <input
                type="checkbox"
                aria-invalid={Boolean(problem)}
                checked={ticked.includes(id)}
                onChange={() => toggle(id)}
              />
              {names.get(id) ?? id}
            </label>
          </li>
        ))}
      </ul>
      {problem && (
        <small id={problemId} className="wrong" role="alert">
          {problem}
        </small>
      )}
    </fieldset>
  );
}
