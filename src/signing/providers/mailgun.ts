import { signatureOf } from "../hmac-scheme.ts";
import { SHA256_HEX } from "../presets.ts";
import { checkTimestamp, isAmong, mismatch, missing } from "./checks.ts";
import type { Fields, Provider } from "./provider.ts";

const RECIPE = { ...SHA256_HEX, content: "{timestamp}{token}" };

/** A webhook is JSON with these in its `signature`. A route posts a form with them as fields. */
const SIGNATURE_FIELDS = ["timestamp", "token", "signature", "parent-signature"];
const SIGNATURE_PATHS = SIGNATURE_FIELDS.flatMap((name) => [`signature.${name}`, name]);

export const mailgun: Provider = {
  signaturePaths: SIGNATURE_PATHS,

  *verify({ body }, expectation) {
    const [timestamp, token, ...signatures] = SIGNATURE_FIELDS.map(
      (name) => fieldOf(expectation.fields, name) ?? "",
    );
    if (!timestamp || !token || !signatures[0]) {
      return missing("the body's timestamp, token or signature");
    }

    // A subaccount's event also has a signature by its parent account's key.
    const expected = yield* signatureOf(RECIPE, expectation.secret, { timestamp, token }, body);
    return isAmong(signatures, expected)
      ? checkTimestamp(Number(timestamp) * 1000, expectation)
      : mismatch("the signature in the body", "that it is the webhook signing key, not an API key");
  },

  paths: [...SIGNATURE_PATHS, "event-data.id", "event-data.event", "event"],

  read(_request, fields) {
    const token = fieldOf(fields, "token");
    // All that is signed. The token alone could be changed by moving its start into the timestamp.
    const nonce = `${fieldOf(fields, "timestamp")}${token}`;
    const type = fields["event-data.event"] ?? fields.event;
    return { kind: "event", id: fields["event-data.id"] ?? token, type, nonce };
  },
};

function fieldOf(fields: Fields, name: string): string | undefined {
  return fields[`signature.${name}`] ?? fields[name];
}
