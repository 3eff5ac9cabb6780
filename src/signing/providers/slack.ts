import { asFields, fieldsOf } from "./fields.ts";
import type { Provider } from "./provider.ts";
import { checkSignatures, checkTimestamp, hmacOf, missing } from "./signature.ts";

const SIGNATURE = "x-slack-signature";
const TIMESTAMP = "x-slack-request-timestamp";

export const slack: Provider = {
  verify({ headers, body }, secret, now, { toleranceSeconds }) {
    const { [SIGNATURE]: given, [TIMESTAMP]: timestamp } = headers;
    if (!given) return missing(SIGNATURE);
    if (!timestamp) return missing(TIMESTAMP);

    const signed = checkSignatures(SIGNATURE, [given], sign(timestamp, body, secret));
    return signed.ok ? checkTimestamp(timestamp, now, toleranceSeconds) : signed;
  },

  read(request) {
    const { type, challenge, event, event_id: id } = fieldsOf(request);
    if (type === "url_verification" && typeof challenge === "string") {
      return { kind: "handshake", answer: challenge };
    }
    return { kind: "event", id, type: asFields(event).type ?? type };
  },

  // The header has room for one signature only.
  renewSignature({ body }, [secret = ""], now) {
    const timestamp = String(Math.floor(now / 1000));
    return { [TIMESTAMP]: timestamp, [SIGNATURE]: sign(timestamp, body, secret) };
  },
};

function sign(timestamp: string, body: Uint8Array, secret: string): string {
  return `v0=${hmacOf("sha256", secret, `v0:${timestamp}:`, body).toString("hex")}`;
}
