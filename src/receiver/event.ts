import { RejectedError } from "./errors.ts";

export type RequestHeaders = Readonly<Record<string, string | undefined>>;

export interface ReceivedEvent {
  /** The `webhook-id`, which is the same on every attempt and replay. */
  readonly id: string;
  /** The bytes that were signed. A compressed body is not decompressed. */
  readonly body: Uint8Array;
  /** By lower-case name. The signature covers only the id, the timestamp and the body. */
  readonly headers: RequestHeaders;
  text(): string;
  /** Rejects the event if the body is not JSON, since a retry would bring the same bytes. */
  json(): unknown;
}

export function receivedEvent(
  id: string,
  headers: RequestHeaders,
  body: Uint8Array,
): ReceivedEvent {
  const text = () => new TextDecoder().decode(body);

  function json(): unknown {
    try {
      return JSON.parse(text());
    } catch (cause) {
      throw new RejectedError("The body is not JSON.", { cause });
    }
  }

  return { id, body, headers, text, json };
}
