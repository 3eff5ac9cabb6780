import { invalidField, quote } from "../../model/errors.ts";
import type { EventInput } from "../../model/event.ts";
import { scanJson } from "../../model/json/scanner.ts";
import { runInSteps } from "../../model/steps.ts";
import { TEST_EVENT_TYPE } from "../../model/topics.ts";
import type { Store } from "../../operations/store.ts";

/** The catalogue's example of a type or, without one, the gateway's own test event. */
export async function testEventOf(
  store: Store,
  destinationId: string,
  type = TEST_EVENT_TYPE,
): Promise<Pick<EventInput, "type" | "body" | "contentType">> {
  if (type === TEST_EVENT_TYPE) {
    return { type, body: JSON.stringify({ type, timestamp: new Date(), data: { destinationId } }) };
  }

  const { example } = await store.getEventType(type);
  if (example === null) {
    throw invalidField(
      ["eventType"],
      `${quote(type)} has no example in the catalogue. Choose another`,
    );
  }
  const body = Buffer.from(example);
  const isJson = (await runInSteps(scanJson(body))) === null;
  return { type, body, contentType: isJson ? "application/json" : "text/plain; charset=utf-8" };
}
