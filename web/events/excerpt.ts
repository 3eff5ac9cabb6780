import { charsetOf, isJsonType } from "../../src/model/content-type.ts";

/** The start of a payload as text. */
export interface Excerpt {
  text: string;
  /** How many of the payload's bytes `text` shows. */
  size: number;
  /** Whether the whole payload is JSON, so that laying it out changes nothing but white space. */
  isJson: boolean;
  /** What a reader should know about how the bytes were read. */
  note: string | null;
}

const MAX_TEXT_BYTES = 64 * 1024;

/** A longer payload is not checked to be JSON, and so is not laid out. */
export const MAX_CHECKED_BYTES = 1024 * 1024;

/** With no usable label, bytes that are not UTF-8 count as text if this share of them is ASCII. */
const MIN_ASCII_SHARE = 0.7;

/** Short enough for the page to render at once. Null if the payload is not text. */
export function excerptOf(bytes: Uint8Array, contentType: string | null): Excerpt | null {
  const start = bytes.subarray(0, MAX_TEXT_BYTES);
  const read = readText(start, charsetOf(contentType), start.length < bytes.length);
  if (!read) return null;

  const isChecked = isJsonType(contentType) && bytes.length <= MAX_CHECKED_BYTES;
  const isJson = isChecked && isValidJson(decode(bytes, read.charset, false));
  const note = read.note ?? (isChecked && !isJson ? "not valid JSON, shown as sent" : null);
  return { text: read.text, size: start.length, isJson, note };
}

function readText(bytes: Uint8Array, label: string | undefined, isTruncated: boolean) {
  for (const charset of new Set([label ?? "utf-8", "utf-8"])) {
    const text = decode(bytes, charset, isTruncated);
    if (text !== null && !text.includes("\0")) return { text, charset, note: null };
  }

  const ascii = bytes.filter((byte) => (byte >= 0x20 && byte < 0x7f) || (byte >= 9 && byte <= 13));
  if (bytes.includes(0) || ascii.length < bytes.length * MIN_ASCII_SHARE) return null;
  const text = new TextDecoder("latin1").decode(bytes);
  return { text, charset: "latin1", note: "not valid UTF-8, shown as Latin-1" };
}

/** Null if the charset is unknown, or the bytes are not valid in it. A byte order mark is kept. */
function decode(bytes: Uint8Array, charset: string, isTruncated: boolean): string | null {
  try {
    const decoder = new TextDecoder(charset, { fatal: true, ignoreBOM: true });
    // Streaming mode accepts a multi-byte character that is cut off at the end.
    return decoder.decode(bytes, { stream: isTruncated });
  } catch {
    return null;
  }
}

function isValidJson(text: string | null): boolean {
  try {
    JSON.parse(text ?? "");
    return true;
  } catch {
    return false;
  }
}
