import { useState } from "react";
import type { Destination } from "../../src/client/index.ts";
import { useStaticQuery } from "../app/queries.ts";
import { useSession } from "../app/session.ts";
import { Payload } from "../events/payload.tsx";
import { errorText } from "../ui/error-text.ts";
import { LinesField, SelectField } from "../ui/fields.tsx";
import { splitList } from "../ui/format.ts";
import { ErrorNotice, Loading } from "../ui/states.tsx";
import { formatExactTime } from "../ui/time.tsx";
import type { Draft } from "./labels.ts";
import { ChannelResult, FilterResult, TransformResult } from "./preview-results.tsx";
import { type RecentEvent, readRecentEvents } from "./recent-events.ts";

const TYPED = "typed";

const EXAMPLE = '{"amount": 1200, "currency": "eur", "customer": {"name": "Ada"}}';

/** What the form's channels, filter and transform do to a recent event, or to a typed payload. */
export function Preview({ destination, draft }: { destination: Destination; draft: Draft }) {
  const { api } = useSession();
  const recent = useStaticQuery(["recent events", destination.id], () =>
    readRecentEvents(api, destination),
  );

  return (
    <section className="stack preview" aria-label="Preview">
      <ErrorNotice message={errorText(recent.error)} />
      {recent.isPending ? <Loading /> : <Trial events={recent.data ?? []} draft={draft} />}
    </section>
  );
}

function Trial({ events, draft }: { events: RecentEvent[]; draft: Draft }) {
  const [choice, setChoice] = useState(events[0]?.id ?? TYPED);
  const [body, setBody] = useState(EXAMPLE);
  const eventId = choice === TYPED ? null : choice;
  const sample = eventId ? { eventId } : { body };
  const { filter, "transform.body": transform } = draft;
  const channels = splitList(draft.channels);
  const names = events.map(({ id, type, createdAt }) => [
    id,
    `${type}, ${formatExactTime(createdAt)}`,
  ]);

  return (
    <>
      <SelectField
        label="Preview on"
        hint={events.length === 0 ? "There is no recent event for this destination." : undefined}
        options={{ ...Object.fromEntries(names), [TYPED]: "A payload that you type" }}
        value={choice}
        onChange={setChoice}
      />
      {eventId ? (
        <Payload key={eventId} eventId={eventId} />
      ) : (
        <LinesField label="Payload" rows={4} hint={hintOf(body)} value={body} onChange={setBody} />
      )}
      <div className="stack" aria-live="polite">
        {eventId && channels.length > 0 && <ChannelResult eventId={eventId} channels={channels} />}
        {filter.trim() && <FilterResult input={{ filter, ...sample }} />}
        {transform.trim() && (
          <TransformResult input={{ transform: { body: transform }, ...sample }} />
        )}
      </div>
    </>
  );
}

function hintOf(payload: string): string {
  try {
    JSON.parse(payload);
    return "It is tried as an event of the type reknock.test.";
  } catch {
    return "This is not JSON, so body is null.";
  }
}
