import { MASK } from "../model/mask.ts";
import type { Header } from "./response-headers.ts";

const KEPT_BODY_BYTES = 8 * 1024;
const KEPT_HEADER_BYTES = 16 * 1024;

/** One long value must leave room for the headers after it. */
const KEPT_VALUE_BYTES = 4 * 1024;

/** More is read than is kept, so that a secret which spans the cut-off is still masked. */
export const MAX_BODY_BYTES_READ = 2 * KEPT_BODY_BYTES;

/** Shorter values are not masked, because they would match ordinary text. */
const MIN_SECRET_LENGTH = 6;

/** Each way in which a receiver might echo these secret values in its response. */
export function secretForms(confidential: string[]): string[] {
  return confidential.flatMap(formsOf).filter(({ length }) => length >= MIN_SECRET_LENGTH);
}

/** What the history keeps of a response: its start, with `secrets` masked. */
export function excerptOf(headers: Header[], body: Buffer, secrets: string[]) {
  const text = mask(body.toString("utf8", 0, MAX_BODY_BYTES_READ), secrets);
  const kept = truncate(text, KEPT_BODY_BYTES);
  return {
    headersJson: JSON.stringify(keptHeaders(headers, secrets)),
    body: kept,
    isTooLong: kept.length < text.length || body.length > MAX_BODY_BYTES_READ,
  };
}

function keptHeaders(headers: Header[], secrets: string[]): Record<string, string> {
  const kept: Record<string, string> = {};
  let bytes = 0;

  for (const { name, value } of headers) {
    const isCookie = name === "set-cookie";
    const shown = isCookie ? MASK : truncate(mask(value, secrets), KEPT_VALUE_BYTES);
    bytes += name.length + Buffer.byteLength(shown);
    if (bytes > KEPT_HEADER_BYTES) break;

    kept[name] = Object.hasOwn(kept, name) && !isCookie ? `${kept[name]}, ${shown}` : shown;
  }
  return kept;
}

function mask(text: string, secrets: string[]): string {
  return secrets.reduce(
    (rest, echo) => (rest.includes(echo) ? rest.replaceAll(echo, MASK) : rest),
    text,
  );
}

/**
 * A value and its token after a scheme such as "Bearer", each plain, JSON-escaped and URL-encoded.
 */
function formsOf(value: string): string[] {
  const token = value.slice(value.indexOf(" ") + 1);
  const forms = [value, token].flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(text),
  ]);
  return [...new Set(forms)];
}

function truncate(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(maxBytes)).read);
}
