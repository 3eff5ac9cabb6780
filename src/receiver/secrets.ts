import { createPublicKey } from "node:crypto";
import type { Key } from "./signature.ts";

const FORMAT = /^(whsec_|whpk_)?([A-Za-z0-9+/]+={0,2})$/;

/** Standard Webhooks asks for 24 bytes, but the sender chooses the secret, so allow fewer. */
const MIN_SECRET_BYTES = 16;
const PUBLIC_KEY_BYTES = 32;

/** Parses the `secret` option. Errors name a secret by its index, and never include its value. */
export function parseSecrets(given: unknown, givenEndpointId?: unknown): Key[] {
  const endpointId = parseEndpointId(givenEndpointId);
  if (!Array.isArray(given)) return [parseSecret(given, "secret", endpointId)];
  if (given.length === 0) throw new TypeError("secret is an empty list; give at least one.");
  return given.map((secret, index) => parseSecret(secret, `secret[${index}]`, endpointId));
}

function parseEndpointId(given: unknown): string | null {
  if (given === undefined) return null;
  if (typeof given === "string" && /^[^.]+$/.test(given.trim())) return given.trim();
  throw new TypeError("endpointId must be the id that the sender gave you, which has no dots.");
}

function parseSecret(given: unknown, name: string, endpointId: string | null): Key {
  const text = typeof given === "string" ? given.trim() : given;
  if (!text) {
    throw new TypeError(
      `${name} is missing. Pass the "whsec_…" value that the sender gave you; if it comes from ` +
        "an environment variable, check that the variable is set.",
    );
  }

  const [, prefix, base64 = ""] = (typeof text === "string" && FORMAT.exec(text)) || [];
  const bytes = Buffer.from(base64, "base64");
  if (prefix === "whpk_") return parsePublicKey(bytes, name, endpointId);

  if (bytes.length < MIN_SECRET_BYTES) {
    throw new TypeError(
      `${name} is malformed. It must be text: "whsec_" and then at least ${MIN_SECRET_BYTES} ` +
        "bytes in base64. Check that it was copied whole, and without quotes.",
    );
  }
  return { kind: "secret", secret: `whsec_${base64}` };
}

function parsePublicKey(bytes: Buffer, name: string, endpointId: string | null): Key {
  if (bytes.length !== PUBLIC_KEY_BYTES) {
    throw new TypeError(
      `${name} is malformed. A public key is "whpk_" and then ${PUBLIC_KEY_BYTES} bytes in base64.`,
    );
  }

  const key = { kty: "OKP", crv: "Ed25519", x: bytes.toString("base64url") };
  const publicKey = createPublicKey({ key, format: "jwk" });
  return { kind: "public-key", publicKey, bytes, endpointId };
}
