import type { Steps } from "../hash-in-steps.ts";
import type { Provider } from "./provider.ts";
import { checkSignatures, checkTimestamp, hmacOf, missing } from "./signature.ts";

const HEADER = "stripe-signature";

export const stripe: Provider = {
  *verify({ headers, body }, secret, now, { toleranceSeconds }) {
    const header = headers[HEADER];
    if (!header) return missing(HEADER);

    const [timestamp = ""] = entriesNamed("t", header);
    const signed = checkSignatures(
      HEADER,
      entriesNamed("v1", header),
      yield* sign(timestamp, body, secret),
    );
    return signed.ok ? checkTimestamp(timestamp, now, toleranceSeconds) : signed;
  },

  bodyFields: { id: {}, type: {} },

  read: (_request, { id, type }) => ({ kind: "event", id, type }),

  *renewSignature({ body }, secrets, now) {
    const timestamp = String(Math.floor(now / 1000));
    const entries = [`t=${timestamp}`];
    for (const secret of secrets) entries.push(`v1=${yield* sign(timestamp, body, secret)}`);
    return { [HEADER]: entries.join(",") };
  },
};

/** Unlike in Standard Webhooks, the key is the whole "whsec_…" text, undecoded. */
function* sign(timestamp: string, body: Uint8Array, secret: string): Steps<string> {
  return (yield* hmacOf("sha256", secret, `${timestamp}.`, body)).toString("hex");
}

function entriesNamed(name: string, header: string): string[] {
  return header
    .split(",")
    .map((entry) => entry.trim())
    .filter((entry) => entry.startsWith(`${name}=`))
    .map((entry) => entry.slice(name.length + 1));
}
