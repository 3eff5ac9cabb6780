import type { Attempt } from "./delivery.ts";
import { MASK } from "./mask.ts";

/** A longer payload is read from a file, because a terminal limits how much can be pasted. */
const MAX_INLINE_BODY_BYTES = 16 * 1024;

/** curl sets these itself, and they must follow the URL and body if those are edited. */
const AUTOMATIC_HEADERS = ["host", "connection", "content-length"];

/**
 * A command for a POSIX shell that repeats a request. A payload that is not given, or that would not
 * survive a paste, is read from a file that is named after the event; `file` is then that name.
 */
export function toCurl(
  { url, headers, body }: NonNullable<Attempt["request"]>,
  payload: Uint8Array | undefined,
): { command: string; file: string | null; hasMasks: boolean } {
  const { username, password } = new URL(url);
  const left = username || password ? [...AUTOMATIC_HEADERS, "authorization"] : AUTOMATIC_HEADERS;
  const headerLines = Object.entries(headers)
    .filter(([name]) => !left.includes(name))
    // To curl, "name;" is an empty header, and "name:" leaves out one that it would add.
    .map(([name, value]) => (value === "" ? `${name};` : `${name}: ${decodeHeader(value)}`))
    .concat(headers["content-type"] ? [] : ["content-type:"]);

  const sent = body === undefined ? payload : body !== null && new TextEncoder().encode(body);
  const text = sent ? asPastableText(sent) : null;
  // A transformed body has a name of its own, so that a saved payload is not sent in its place.
  const name = `${headers["webhook-id"] ?? "payload"}${body === undefined ? "" : ".transformed"}`;
  const file = text === null ? name : null;
  const lines = [
    `curl --include --globoff ${shellQuote(url)}`,
    ...headerLines.map((line) => `--header ${shellQuote(line)}`),
    text === null ? `--data-binary ${shellQuote(`@${file}`)}` : `--data-raw ${shellQuote(text)}`,
  ];
  const hasMasks = url.includes(MASK) || Object.values(headers).includes(MASK);
  return { command: lines.join(" \\\n  "), file, hasMasks };
}

/** A recorded header has one character for each byte, and a shell would encode each of them again. */
function decodeHeader(value: string): string {
  return asPastableText(Uint8Array.from(value, (byte) => byte.charCodeAt(0))) ?? value;
}

/** Whether `toCurl` needs the event's payload for this request. */
export function needsPayload({ headers, body }: NonNullable<Attempt["request"]>): boolean {
  return body === undefined && Number(headers["content-length"]) <= MAX_INLINE_BODY_BYTES;
}

function asPastableText(bytes: Uint8Array): string | null {
  if (bytes.length > MAX_INLINE_BODY_BYTES) return null;

  const text = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return /[^\P{Cc}\n]|[\p{Cf}\uFFFD]/u.test(text) ? null : text;
}

function shellQuote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
