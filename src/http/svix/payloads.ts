import { isUtf8 } from "node:buffer";
import type { AllUseCases } from "../../gateway/use-cases.ts";
import type { Event, Payload } from "../../model/event.ts";
import { firstCharacter, scanJson } from "../../model/json/scanner.ts";
import { runInSteps } from "../../model/steps.ts";
import { toMessage } from "./shapes/message.ts";

// A payload is never parsed, so an answer shows its key order and its numbers as they were sent.

const ERASED = { expired: true };

const decoder = new TextDecoder();

/** JSON that `toJson` writes as it is. */
export class RawJson {
  readonly text: string;

  constructor(bytes: Uint8Array) {
    this.text = decoder.decode(bytes);
  }
}

/** Like `JSON.stringify`, for an answer that may hold `RawJson`. */
export function toJson(value: unknown): string {
  if (value instanceof RawJson) return value.text;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(toJson).join(",")}]`;

  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([name, member]) => `${JSON.stringify(name)}:${toJson(member)}`);
  return `{${members.join(",")}}`;
}

export async function showMessage(gateway: AllUseCases, event: Event, withContent: boolean) {
  if (!withContent) return toMessage(event, {});
  if (event.payloadErased) return toMessage(event, ERASED);
  return toMessage(event, await showPayload(await gateway.events.payload(event.id)));
}

/** The SDKs of typed languages can read only an object, so any other payload is wrapped in one. */
async function showPayload({ bytes }: Payload) {
  if (firstCharacter(bytes) === "{" && (await runInSteps(scanJson(bytes))) === null) {
    return new RawJson(bytes);
  }
  if (isUtf8(bytes)) return { raw: decoder.decode(bytes) };
  return { rawBase64: Buffer.from(bytes).toString("base64") };
}
