import type { Transaction } from "../../db/transaction.ts";
import { notFound } from "../../model/errors.ts";
import { audit } from "../access/audit-log.ts";
import { type ClaimedEvent, readEvents } from "../dispatch/claimed-events.ts";
import { assertHasPayload, getEvent } from "./events.ts";

/** An event as a worker would get it. A provider's headers may hold a token, so this is audited. */
export async function readEventToSign(
  tx: Transaction,
  id: string,
): Promise<{ event: ClaimedEvent; now: number }> {
  assertHasPayload(await getEvent(tx, id));
  const [event] = await readEvents(tx, [id]);
  if (!event) throw notFound("event", id);

  await audit(tx, { action: "event.sign", resourceId: id, tenant: event.tenant });
  return { event, now: tx.now };
}
