import { secretsAt } from "../../model/keyring.ts";
import type { ProviderName } from "../../model/source.ts";
import type { Session } from "../session.ts";
import { findSources } from "../sources.ts";
import type { EventRow } from "../tables.ts";

/** What a request needs of its event. */
export interface LeasedEvent
  extends Pick<
    EventRow,
    "id" | "type" | "createdAt" | "contentType" | "contentEncoding" | "payload"
  > {
  inbound?: {
    headers: Record<string, string>;
    /** For signing it again. Null if the source has no secret, or was deleted. */
    signer: { provider: ProviderName; secrets: string[] } | null;
  };
}

type Row = LeasedEvent & Pick<EventRow, "tenant" | "source" | "headers">;

const EVENTS = `
  select id, type, created_at, content_type, content_encoding, payload, tenant, source, headers
  from events where id = any($1)`;

export async function readLeasedEvents(
  session: Session,
  ids: string[],
): Promise<Map<string, LeasedEvent>> {
  const rows = await session.dialect.select<Row>(EVENTS, [ids]);
  const sourceIds = new Set(rows.flatMap((row) => (row.headers === null ? [] : [row.source])));
  const sources = await findSources(session, [...sourceIds]);

  return new Map(
    rows.map((row): [string, LeasedEvent] => {
      const { id, type, createdAt, contentType, contentEncoding, payload, headers } = row;
      const event = { id, type, createdAt, contentType, contentEncoding, payload };
      if (headers === null) return [event.id, event];

      // A deleted source's id may have been taken by another tenant since.
      const source = sources.find((one) => one.id === row.source && one.tenant === row.tenant);
      const signer = source?.keyring
        ? { provider: source.config.provider, secrets: secretsAt(source.keyring, session.now) }
        : null;
      return [event.id, { ...event, inbound: { headers: session.vault.open(headers), signer } }];
    }),
  );
}
