import { createPrivateKey, createPublicKey, type KeyObject, randomBytes, sign } from "node:crypto";
import { promisify } from "node:util";
import type { Message } from "./standard-webhooks.ts";

// The asymmetric scheme of Standard Webhooks. A private key is `whsk_` and the base64 of its 32-byte
// seed, which may be followed by its public key. A public key is `whpk_` and the base64 of 32 bytes.

const KEY_BYTES = 32;

/** The PKCS #8 encoding of an Ed25519 key is this and then its seed. */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

export function newPrivateKey(): string {
  return `whsk_${randomBytes(KEY_BYTES).toString("base64")}`;
}

export function publicKeyOf(privateKey: string): string {
  const der = createPublicKey(toKeyObject(privateKey)).export({ type: "spki", format: "der" });
  return `whpk_${der.subarray(-KEY_BYTES).toString("base64")}`;
}

export function toKeyObject(privateKey: string): KeyObject {
  const seed = Buffer.from(privateKey.slice("whsk_".length), "base64").subarray(0, KEY_BYTES);
  return createPrivateKey({
    key: Buffer.concat([PKCS8_PREFIX, seed]),
    format: "der",
    type: "pkcs8",
  });
}

/** An entry of `webhook-signature`. Ed25519 cannot sign in parts, so it runs off the event loop. */
export async function asymmetricSignature(message: Message, key: KeyObject): Promise<string> {
  const content = Buffer.concat([Buffer.from(`${message.id}.${message.timestamp}.`), message.body]);
  const signature = await promisify(sign)(null, content, key);
  return `v1a,${signature.toString("base64")}`;
}
