import { useQuery } from "@tanstack/react-query";
import type { EventType } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { CheckboxList } from "../ui/checkbox-list.tsx";
import { splitList } from "../ui/format.ts";

/** The types of the catalogue that are not archived. Empty until they have loaded. */
export function useOfferedEventTypes(): EventType[] {
  const { api } = useSession();
  const { data = [] } = useQuery({
    queryKey: ["offered event types"],
    async queryFn() {
      const all: EventType[] = [];
      for await (const type of api.eventTypes.iterate({ archived: false })) all.push(type);
      return all;
    },
  });
  return data;
}

/** Ticks types into the text of a destination's event types. It shows nothing without a catalogue. */
export function EventTypeChoices({
  value,
  onChange,
}: {
  value: string;
  onChange: (value: string) => void;
}) {
  const offered = useOfferedEventTypes();
  if (offered.length === 0) return null;

  const choices = offered.map(({ name, description }) => {
    const content = (
      <span key={name} className="clipped">
        <code>{name}</code> <span className="muted">{description}</span>
      </span>
    );
    return [name, content] as const;
  });
  // "*" would make the ticks mean nothing, so the first tick replaces it.
  const withoutAll = splitList(value).filter((pattern) => pattern !== "*");
  return (
    <CheckboxList
      label="From the catalogue"
      choices={new Map(choices)}
      value={withoutAll.join(", ")}
      onChange={onChange}
    />
  );
}
