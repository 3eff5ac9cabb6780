import { createHash, createHmac } from "node:crypto";
import querystring from "node:querystring";
import { hashInSteps } from "../hash-in-steps.ts";
import { isAmong, mismatch, missing } from "./checks.ts";
import { isForm, type Problem, type Provider } from "./provider.ts";

const HEADER = "x-twilio-signature";

/** A form is sorted before it is verified, in one step. These are far beyond what Twilio sends. */
const MAX_FORM_BYTES = 256 * 1024;
const MAX_FORM_FIELDS = 2000;

const MAX_CHARACTERS_WITHOUT_YIELD = 16 * 1024;

/** TwiML that does nothing. Twilio reports any other kind of answer to a message as an error. */
const EMPTY_TWIML = {
  headers: { "content-type": "text/xml; charset=utf-8" },
  body: '<?xml version="1.0" encoding="UTF-8"?><Response/>',
};

const URL_REMEDY =
  "that Twilio calls exactly the source's URL, which it signs; behind a proxy, set --public-url";

const FORM_TOO_LARGE: Problem = {
  check: "content",
  text: "the form is far larger than any that Twilio sends; check the source's provider",
};

const BODY_NOT_SIGNED: Problem = {
  check: "content",
  text:
    "the URL is signed, but the body is neither a form nor the one that bodySHA256 names; " +
    "check that no proxy changes the body or its Content-Type",
};

/** Twilio signs the URL and then a form's fields. For any other body, the URL has the body's hash. */
export const twilio: Provider = {
  isEventByGet: ({ headers }) => HEADER in headers,

  *verify({ urls, query, headers, body }, { secret }) {
    const given = headers[HEADER];
    if (!given) return missing(`the header ${HEADER}`);

    const hasForm = isForm(headers["content-type"]);
    const bodyHash = new URLSearchParams(query ?? "").get("bodySHA256");
    const fields = hasForm && bodyHash === null ? signedFieldsOf(body) : "";
    if (fields === null) return FORM_TOO_LARGE;

    let isSigned = false;
    for (const url of spellingsOf(urls, query)) {
      if (fields.length > MAX_CHARACTERS_WITHOUT_YIELD) yield;
      isSigned ||= isAmong([given], sign(url + fields, secret, headers));
    }
    if (!isSigned) return mismatch(`the signature in ${HEADER}`, URL_REMEDY);
    if (bodyHash === null) return hasForm || body.length === 0 ? null : BODY_NOT_SIGNED;

    const digest = yield* hashInSteps(createHash("sha256"), body);
    return digest.toString("hex") === bodyHash ? null : BODY_NOT_SIGNED;
  },

  paths: ["EventType", "MessageStatus", "SmsStatus", "CallStatus"],

  read({ headers }, { EventType, MessageStatus, SmsStatus, CallStatus }) {
    const messageStatus = MessageStatus ?? SmsStatus;
    const type =
      EventType ??
      (messageStatus && `message.${messageStatus}`) ??
      (CallStatus && `call.${CallStatus}`);
    // Not `MessageSid`: each of a message's status callbacks has the same one.
    return { kind: "event", id: headers["i-twilio-idempotency-token"], type, answer: EMPTY_TWIML };
  },

  // biome-ignore lint/correctness/useYield: a form of a bounded size is signed in one step.
  *renewSignature({ url, headers, contentType, body }, [secret = ""]) {
    const fields = isForm(contentType) || body.length === 0 ? signedFieldsOf(body) : null;
    const renewed: Record<string, string> = {};
    if (fields !== null) renewed[HEADER] = sign(url + fields, secret, headers);
    return renewed;
  },
};

function sign(content: string, secret: string, headers: Record<string, string>): string {
  const settings = headers["x-twilio-webhooks-signature-settings"] ?? "";
  const hash = /algorithm\s*=\s*HMAC_SHA256/i.test(settings) ? "sha256" : "sha1";
  return createHmac(hash, secret).update(content).digest("base64");
}

/** Each name and value, sorted, with no separators and no repeats. Null if the form is too large. */
function signedFieldsOf(form: Uint8Array): string | null {
  if (form.length > MAX_FORM_BYTES) return null;
  const text = new TextDecoder().decode(form);
  if (text.split("&", MAX_FORM_FIELDS + 1).length > MAX_FORM_FIELDS) return null;

  const fields = querystring.parse(text, "&", "=", { maxKeys: 0 });
  return Object.keys(fields)
    .sort()
    .flatMap((name) => [...new Set([fields[name]].flat())].sort().map((value) => name + value))
    .join("");
}

/** Twilio's products differ in whether they sign the port, and in how they escape the query. */
function spellingsOf(urls: string[], query: string | null): string[] {
  const reescaped = query && querystring.stringify(querystring.parse(query));
  const queries = query ? [`?${query}`, `?${reescaped}`] : [""];

  const spellings = urls.flatMap((url) => {
    const [, start, port, path] = /^(\w+:\/\/[^/]*?)(:\d+)?(\/.*)$/.exec(url) ?? [];
    const ports = [port ?? (url.startsWith("https:") ? ":443" : ":80"), ""];
    return ports.flatMap((port) => queries.map((query) => `${start}${port}${path}${query}`));
  });
  return [...new Set(spellings)];
}
