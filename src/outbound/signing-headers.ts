import type { KeyObject } from "node:crypto";
import { LRUCache } from "lru-cache";
import { secretsAt } from "../model/keyring.ts";
import type { StoredSigning } from "../model/signing.ts";
import { runInSteps } from "../model/steps.ts";
import { formatTime } from "../model/time.ts";
import { splitUrl } from "../model/url-text.ts";
import type { ClaimedDelivery } from "../operations/dispatch/leases.ts";
import { asymmetricSignature, toKeyObject } from "../signing/ed25519.ts";
import { HMAC_PRESETS } from "../signing/presets.ts";
import { signatureHeaders } from "../signing/signature-headers.ts";
import { asSvixHeaders } from "../signing/standard-webhooks.ts";
import { signedHeadersInSteps } from "../signing/standard-webhooks-in-steps.ts";
import { fillTemplate, type Placeholders } from "../signing/template.ts";
import type { Endpoint } from "./endpoint.ts";
import { messageOf } from "./request.ts";

type Headers = Record<string, string>;

/** Reading a key takes longer than signing with it. */
const privateKeys = new LRUCache<string, KeyObject>({
  max: 1000,
  memoMethod: (text) => toKeyObject(text),
});

/** The headers that a destination's `signing` adds to a request, or replaces in it. */
export async function signingHeadersOf(
  { scheme, keyring }: StoredSigning,
  delivery: ClaimedDelivery,
  endpoint: Endpoint,
): Promise<Headers> {
  const { event, leasedAt } = delivery;
  const secrets = keyring ? secretsAt(keyring, leasedAt) : [];
  if (scheme === "svix") return asSvixHeaders(await standardHeadersOf(delivery));
  if (scheme === "ed25519") return withAsymmetricSignatures(delivery, secrets);

  const hmac =
    typeof scheme === "string" ? HMAC_PRESETS[scheme] : { ...scheme, defaultHeaders: {} };
  const values = placeholdersOf(delivery);
  const headers = await runInSteps(signatureHeaders(hmac, secrets, values, event.payload));
  for (const [name, template] of Object.entries(hmac.defaultHeaders)) {
    const isSet = name in endpoint.headers || name in (event.inbound?.headers ?? {});
    if (!isSet) headers[name] = fillTemplate(template, values);
  }
  return withBytesAsCharacters(headers);
}

function standardHeadersOf(delivery: ClaimedDelivery): Promise<Headers> {
  const secrets = secretsAt(delivery.target, delivery.leasedAt);
  return runInSteps(signedHeadersInSteps(messageOf(delivery), secrets));
}

async function withAsymmetricSignatures(delivery: ClaimedDelivery, keys: string[]) {
  const signatures = [(await standardHeadersOf(delivery))["webhook-signature"]];
  for (const key of keys) {
    signatures.push(await asymmetricSignature(messageOf(delivery), privateKeys.memo(key)));
  }
  return { "webhook-signature": signatures.join(" ") };
}

function placeholdersOf({ event, target, leasedAt }: ClaimedDelivery): Placeholders {
  const { scheme, host, path, query } = splitUrl(target.url);
  return {
    id: event.id,
    timestamp: String(Math.floor(leasedAt / 1000)),
    timestampMs: String(leasedAt),
    timestampIso: formatTime(leasedAt),
    type: event.type,
    idempotencyKey: event.idempotencyKey ?? event.id,
    url: scheme + host + path + query,
  };
}

/** A key or a URL may be any text. Its header then has the same UTF-8 bytes that were signed. */
function withBytesAsCharacters(headers: Headers): Headers {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, Buffer.from(value).toString("latin1")]),
  );
}
