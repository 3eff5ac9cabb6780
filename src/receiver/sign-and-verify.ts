import { signedHeaders } from "../signing/standard-webhooks.ts";
import type { ReceivedEvent } from "./event.ts";
import { assertKnownOptions, assertPositive, assertThat } from "./option-checks.ts";
import { DEFAULT_TOLERANCE_SECONDS, type ReceiverOptions } from "./options.ts";
import type { ReceiverResponse } from "./responses.ts";
import { parseSecrets } from "./secrets.ts";
import { checkBody, checkHeaders } from "./verify-request.ts";

/** Text stands for its UTF-8 bytes. */
type Body = string | Uint8Array | ArrayBuffer;

export interface VerifyOptions
  extends Pick<ReceiverOptions<unknown>, "secret" | "endpointId" | "toleranceSeconds"> {
  /** Node's `request.headers`, a `Headers`, or an object with names in any case. */
  headers: Iterable<[string, string]> | Record<string, string | string[] | undefined>;
  /** As it arrived, before any parsing. */
  body: Body;
}

export interface SignOptions {
  /** A secret (`whsec_…`), or a list of them for one signature each. */
  secret: ReceiverOptions<unknown>["secret"];
  id: string;
  body: Body;
  /** A date, or Unix seconds. Default: now. */
  timestamp?: Date | number;
}

/** What `verify` throws for a request that is no verified event. */
export class VerificationError extends Error {
  override readonly name = "VerificationError";
  /** What `createReceiver` would answer. For a `webhook-challenge`, it is the proof that is asked for. */
  readonly response: ReceiverResponse;

  constructor(response: ReceiverResponse) {
    super(response.text);
    this.response = response;
  }
}

/** Unix seconds stay below this until the year 5000, so a larger number is in milliseconds. */
const MAX_SECONDS = 1e11;

/** Checks a request's signature and timestamp, and returns its event. It does not drop duplicates. */
export function verify(options: VerifyOptions): ReceivedEvent {
  const names = ["secret", "headers", "body", "endpointId", "toleranceSeconds"];
  assertKnownOptions(options, names, "verify");
  const { toleranceSeconds = DEFAULT_TOLERANCE_SECONDS } = options;
  assertPositive("toleranceSeconds", toleranceSeconds);
  const keys = parseSecrets(options.secret, options.endpointId);
  const [headers, body] = [toHeaders(options.headers), toBytes(options.body)];

  const head = checkHeaders(headers, keys);
  const result = head.ok ? checkBody(head.signed, headers, body, { keys, toleranceSeconds }) : head;
  if (!result.ok) throw new VerificationError(result.response);
  return result.event;
}

/** The three Standard Webhooks headers of a message, such as for testing a handler. */
export function sign(options: SignOptions): Record<string, string> {
  assertKnownOptions(options, ["secret", "id", "body", "timestamp"], "sign");
  const { id, timestamp: time = new Date() } = options;
  const timestamp = Math.floor(time instanceof Date ? time.getTime() / 1000 : time);
  assertThat(
    typeof id === "string" && /^[!-~]+$/.test(id) && !id.includes("."),
    'id must be ASCII text with no spaces or dots, such as "msg_1".',
  );
  assertThat(
    timestamp >= 0 && timestamp < MAX_SECONDS,
    "timestamp must be a Date or Unix seconds, and not milliseconds.",
  );

  const secrets = parseSecrets(options.secret).map((key) => {
    if (key.kind === "secret") return key.secret;
    throw new TypeError('A public key can only verify. Sign with a "whsec_…" secret.');
  });
  return signedHeaders({ id, timestamp, body: toBytes(options.body) }, secrets);
}

function toHeaders(given: VerifyOptions["headers"]): Record<string, string> {
  assertThat(typeof given === "object" && given !== null, "headers must be the request's headers.");
  const entries = Symbol.iterator in given ? [...given] : Object.entries(given);
  return Object.fromEntries(
    entries
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [name.toLowerCase(), [value].flat().join(" ")]),
  );
}

function toBytes(body: Body): Uint8Array {
  if (typeof body === "string") return Buffer.from(body);
  if (body instanceof Uint8Array) return body;
  if (body instanceof ArrayBuffer) return new Uint8Array(body);
  throw new TypeError(
    "body must be text or bytes. A signature is of the exact bytes, so parsed JSON will not do.",
  );
}
