import type { Steps } from "../hash-in-steps.ts";
import { asFields, isForm } from "./fields.ts";
import type { Provider } from "./provider.ts";
import { checkSignatures, checkTimestamp, hmacOf, missing } from "./signature.ts";

const SIGNATURE = "x-slack-signature";
const TIMESTAMP = "x-slack-request-timestamp";

export const slack: Provider = {
  *verify({ headers, body }, secret, now, { toleranceSeconds }) {
    const { [SIGNATURE]: given, [TIMESTAMP]: timestamp } = headers;
    if (!given) return missing(SIGNATURE);
    if (!timestamp) return missing(TIMESTAMP);

    const signed = checkSignatures(SIGNATURE, [given], yield* sign(timestamp, body, secret));
    return signed.ok ? checkTimestamp(timestamp, now, toleranceSeconds) : signed;
  },

  bodyFields: { type: {}, challenge: {}, event_id: {}, event: { fields: { type: {} } } },

  read(request, { type, challenge, event, event_id: id }) {
    if (type === "url_verification" && typeof challenge === "string") {
      return { kind: "handshake", answer: challenge };
    }
    // A form is a slash command or an interaction, whose answer Slack takes as the app's reply.
    const wantsEmptyAnswer = isForm(request);
    return { kind: "event", id, type: asFields(event).type ?? type, wantsEmptyAnswer };
  },

  // The header has room for one signature only.
  *renewSignature({ body }, [secret = ""], now) {
    const timestamp = String(Math.floor(now / 1000));
    return { [TIMESTAMP]: timestamp, [SIGNATURE]: yield* sign(timestamp, body, secret) };
  },
};

function* sign(timestamp: string, body: Uint8Array, secret: string): Steps<string> {
  const digest = yield* hmacOf("sha256", secret, `v0:${timestamp}:`, body);
  return `v0=${digest.toString("hex")}`;
}
