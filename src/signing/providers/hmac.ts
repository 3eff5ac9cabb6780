import { signatureOf } from "../hmac-scheme.ts";
import type { Placeholders } from "../template.ts";
import { asText, checkTimestamp, isAmong, mismatch, missing } from "./checks.ts";
import type { HmacScheme, Provider } from "./provider.ts";

type Headers = Record<string, string>;

const LABEL = /^[\w-]{1,16}=(?=[^=])/;

/** The value of `t=…` in a header that has the signature too. */
const TIMESTAMP_ENTRY = /(?<=(?:^|[\s,;])(?:t|ts|timestamp)=)[^\s,;]+/;

// A timestamp that is neither of these is in Unix seconds.
const ISO_TIME = /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:?\d\d)$/;
const MILLISECONDS = /^\d{13}$/;

const SETTINGS_REMEDY = "that the source's content, hash and encodings are the sender's";

/**
 * Any sender that puts an HMAC in a header, with or without a label like "sha256=". While a sender
 * rotates its secret the header may hold several, and any one of them may match.
 */
export const hmac: Provider = {
  *verify({ urls, query, headers, body }, expectation) {
    const { hmac: scheme, secret } = expectation;
    const given = scheme && headerOf(headers, scheme.header);
    if (!given) return missing(`the header ${scheme?.header}`);

    const timestamp = timestampOf(headers, scheme);
    if (timestamp === "") return missing(`the timestamp in ${scheme.timestampHeader}`);

    const plain = (text: string) =>
      scheme.encoding === "hex" ? text.toLowerCase() : text.replace(/=+$/, "");
    const signatures = given.split(/[\s,;]+/).map((entry) => plain(entry.replace(LABEL, "")));
    const signsUrl = scheme.content.includes("{url}");

    for (const url of signsUrl ? urls : [""]) {
      const values = valuesOf(headers, scheme, timestamp ?? "", query ? `${url}?${query}` : url);
      if (!isAmong(signatures, plain(yield* signatureOf(scheme, secret, values, body)))) continue;
      return timestamp === undefined ? null : checkTimestamp(timeOf(timestamp), expectation);
    }
    const also = signsUrl ? `${SETTINGS_REMEDY}, and --public-url` : SETTINGS_REMEDY;
    return mismatch(`the signature in ${scheme.header}`, also);
  },

  read: ({ headers }, _fields, { hmac: scheme }) => ({
    kind: "event",
    id: headerOf(headers, scheme?.idHeader),
    type: headerOf(headers, scheme?.typeHeader),
  }),

  // The header keeps the sender's own layout: only its signatures and its timestamp are replaced.
  *renewSignature({ url, headers, body }, [secret = ""], now, { hmac: scheme }) {
    const given = scheme && headerOf(headers, scheme.header);
    if (!given || !/\{(timestamp\w*|url)\}/.test(scheme.content)) return {};

    const old = timestampOf(headers, scheme);
    const timestamp = old && inFormatOf(old, now);
    const values = valuesOf(headers, scheme, timestamp ?? "", url);
    const signature = yield* signatureOf(scheme, secret, values, body);

    const unpadded = signature.replace(/=+$/, "");
    const header = given.replace(new RegExp(`[\\w+/-]{${unpadded.length},}`, "g"), unpadded);
    const name = scheme.header.toLowerCase();
    const timestampName = scheme.timestampHeader?.toLowerCase();
    if (!timestamp || !timestampName) return { [name]: header };
    return timestampName === name
      ? { [name]: header.replace(TIMESTAMP_ENTRY, timestamp) }
      : { [name]: header, [timestampName]: timestamp };
  },
};

function headerOf(headers: Headers, name: string | undefined): string | undefined {
  const key = name?.toLowerCase();
  return key && Object.hasOwn(headers, key) ? headers[key] : undefined;
}

/** Undefined if the scheme has no timestamp, and empty if the request lacks it. */
function timestampOf(headers: Headers, scheme: HmacScheme): string | undefined {
  if (!scheme.timestampHeader) return undefined;

  const value = headerOf(headers, scheme.timestampHeader) ?? "";
  const isShared = scheme.timestampHeader.toLowerCase() === scheme.header.toLowerCase();
  return isShared ? (TIMESTAMP_ENTRY.exec(value)?.[0] ?? "") : value;
}

/** A timestamp is signed as the sender wrote it, whichever placeholder stands for it. */
function valuesOf(
  headers: Headers,
  { idHeader, typeHeader }: HmacScheme,
  timestamp: string,
  url: string,
): Placeholders {
  const id = asText(headerOf(headers, idHeader) ?? "");
  const type = asText(headerOf(headers, typeHeader) ?? "");
  const times = { timestamp, timestampMs: timestamp, timestampIso: timestamp };
  return { id, idempotencyKey: id, type, url, ...times };
}

function timeOf(timestamp: string): number {
  if (ISO_TIME.test(timestamp)) return Date.parse(timestamp);
  return Number(timestamp) * (MILLISECONDS.test(timestamp) ? 1 : 1000);
}

function inFormatOf(timestamp: string, now: number): string {
  if (ISO_TIME.test(timestamp)) return new Date(now).toISOString();
  return String(Math.floor(MILLISECONDS.test(timestamp) ? now : now / 1000));
}
