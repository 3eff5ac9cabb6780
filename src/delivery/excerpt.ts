import type { Excerpt } from "../model/delivery.ts";
import { MASK } from "../model/mask.ts";

export type ResponseHeaders = Record<string, string | string[] | undefined>;

const KEPT_BYTES = 8 * 1024;

/** More than is kept, so that a secret which straddles the cut is still seen whole. */
export const MOST_BYTES_READ = 2 * KEPT_BYTES;

/** A shorter value is no secret, and masking it would garble ordinary text. */
const SHORTEST_SECRET = 6;

/** The spellings in which a receiver might echo these values. */
export function echoesOf(confidential: string[]): string[] {
  return confidential.flatMap(formsOf).filter(({ length }) => length >= SHORTEST_SECRET);
}

/** What the history keeps of a response: its start, with `echoes` masked. */
export function excerptOf(headers: ResponseHeaders, body: Buffer, echoes: string[]): Excerpt {
  const mask = (text: string) =>
    echoes.reduce((rest, echo) => (rest.includes(echo) ? rest.replaceAll(echo, MASK) : rest), text);

  const masked: Record<string, string> = {};
  for (const [name, value] of Object.entries(headers)) {
    masked[name] = name === "set-cookie" ? MASK : mask(valuesOf(value).join(", "));
  }
  return {
    headers: JSON.stringify(masked),
    body: truncate(mask(body.toString("utf8", 0, MOST_BYTES_READ))),
  };
}

export function valuesOf(header: ResponseHeaders[string]): string[] {
  return typeof header === "string" ? [header] : (header ?? []);
}

/** The value, the token after a scheme such as "Bearer", and each as JSON or a URL would spell it. */
function formsOf(value: string): string[] {
  const token = value.slice(value.indexOf(" ") + 1);
  const forms = [value, token].flatMap((text) => [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(text),
  ]);
  return [...new Set(forms)];
}

function truncate(text: string): string {
  if (Buffer.byteLength(text) <= KEPT_BYTES) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(KEPT_BYTES)).read);
}
