import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { createSecureContext } from "node:tls";
import type { z } from "zod";
import { invalidField, messageOf } from "../../model/errors.ts";
import type { Tls, tlsInput } from "../../model/receiver-access.ts";
import { formatTime } from "../../model/time.ts";
import { unmaskValue } from "./masking.ts";

const PEM_BLOCK = /-----BEGIN ([A-Z\d ]+)-----([^-]*)-----END \1-----/g;

/** Each handshake signs on the event loop, and a longer RSA key takes tens of milliseconds. */
const MAX_RSA_BITS = 4096;

/**
 * Checks a destination's certificates and key, and gives them in plain PEM. One that has not changed
 * may have expired, so that the rest of its destination can still be edited.
 */
export function toStoredTls(input: z.output<typeof tlsInput>, before: Tls = {}): Tls | undefined {
  const { ca, cert, key } = input;
  if (cert && !key) throw invalidField(["tls", "key"], "is required with a certificate");
  if (key && !cert) throw invalidField(["tls", "cert"], "is required with a key");
  if (!ca && !cert) return undefined;

  return {
    ...(ca && readAuthorities(ca, before)),
    ...(cert && key && readIdentity(cert, unmaskValue(["tls", "key"], key, before.key), before)),
  };
}

function readAuthorities(text: string, before: Tls): Tls {
  const certificates = readCertificates("ca", text);
  const ca = certificates.join("");
  const expiresAt = Math.max(...certificates.map(expiryOf));
  if (ca !== before.ca) assertNotExpired("ca", expiresAt);
  return { ca, caExpiresAt: formatTime(expiresAt) };
}

function readIdentity(certText: string, keyText: string, before: Tls): Tls {
  const chain = readCertificates("cert", certText);
  const privateKey = readPrivateKey(keyText);
  if (!chain[0]?.checkPrivateKey(privateKey)) {
    throw invalidField(["tls", "key"], "does not belong to the first certificate");
  }

  const cert = chain.join("");
  const key = String(privateKey.export({ type: "pkcs8", format: "pem" }));
  const expiresAt = Math.min(...chain.map(expiryOf));
  if (cert !== before.cert) assertNotExpired("cert", expiresAt);
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw invalidField(["tls", "cert"], `cannot be used for TLS (${messageOf(error)})`);
  }
  return { cert, key, certExpiresAt: formatTime(expiresAt) };
}

/** Anything else in the text is dropped, so a key that was pasted along is never shown. */
function readCertificates(field: "ca" | "cert", text: string): X509Certificate[] {
  const blocks = blocksOf(text, /^CERTIFICATE$/);
  if (blocks.length === 0) {
    throw invalidField(["tls", field], "must be PEM text that has -----BEGIN CERTIFICATE-----");
  }
  try {
    return blocks.map((block) => new X509Certificate(block));
  } catch {
    throw invalidField(["tls", field], "has a damaged certificate. Copy all of it again");
  }
}

function readPrivateKey(text: string): KeyObject {
  const refusal = (message: string) => invalidField(["tls", "key"], message);
  if (/BEGIN ENCRYPTED|4,ENCRYPTED/.test(text)) {
    throw refusal("has a passphrase. Remove it with: openssl pkey -in key.pem");
  }
  const [block] = blocksOf(text, /PRIVATE KEY$/);
  if (!block) throw refusal("must be PEM text that has -----BEGIN PRIVATE KEY-----");

  let key: KeyObject;
  try {
    key = createPrivateKey(block);
  } catch {
    throw refusal("is damaged. Copy all of it again");
  }
  if ((key.asymmetricKeyDetails?.modulusLength ?? 0) <= MAX_RSA_BITS) return key;
  throw refusal(`must have at most ${MAX_RSA_BITS} bits`);
}

/** Line breaks may have become spaces or a written `\n`, as they do in forms and variables. */
function blocksOf(text: string, label: RegExp): string[] {
  return [...text.matchAll(PEM_BLOCK)]
    .filter(([, name = ""]) => label.test(name))
    .map(([, name, body = ""]) => {
      const lines = body.replace(/\\[rn]|\s/g, "").replace(/.{1,64}/g, "$&\n");
      return `-----BEGIN ${name}-----\n${lines}-----END ${name}-----\n`;
    });
}

function expiryOf({ validTo }: X509Certificate): number {
  return Date.parse(validTo);
}

function assertNotExpired(field: "ca" | "cert", expiresAt: number): void {
  if (expiresAt > Date.now()) return;
  throw invalidField(["tls", field], `expired at ${formatTime(expiresAt)}. Give a current one`);
}
