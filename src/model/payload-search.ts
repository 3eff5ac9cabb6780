import { brotliDecompressSync, unzipSync } from "node:zlib";
import { compressionOf, isFormType, isJsonType, isLatin1Type } from "./content-type.ts";
import { codeOf } from "./errors.ts";
import type { Payload } from "./event.ts";

/** Up to this size, stored or decompressed, a payload is searched in one go. */
export const SMALL_PAYLOAD_BYTES = 256 * 1024;

const PREVIEW_BYTES = 160;
const BYTES_BEFORE_MATCH = 30;

/** Finds a text in payloads, however their content type makes a sender spell it. */
export class PayloadMatcher {
  readonly #text: string;
  readonly #spellings = new Map<string | null, Buffer[]>();

  constructor(text: string) {
    this.#text = text;
  }

  /** The offset of a match, or -1. */
  indexIn(bytes: Buffer, contentType: string | null): number {
    for (const spelling of this.#spellingsFor(contentType)) {
      const index = bytes.indexOf(spelling);
      if (index !== -1) return index;
    }
    return -1;
  }

  /** How many bytes of one chunk to search again with the next, for a match that spans both. */
  overlapFor(contentType: string | null): number {
    return BYTES_BEFORE_MATCH + Math.max(...this.#spellingsFor(contentType).map((s) => s.length));
  }

  #spellingsFor(contentType: string | null): Buffer[] {
    const spellings = this.#spellings.get(contentType) ?? spellingsOf(this.#text, contentType);
    this.#spellings.set(contentType, spellings);
    return spellings;
  }
}

function spellingsOf(text: string, contentType: string | null): Buffer[] {
  const texts = [text];
  if (isJsonType(contentType)) texts.push(...jsonSpellings(text));
  if (isFormType(contentType)) {
    texts.push(encodeURIComponent(text), new URLSearchParams({ "": text }).toString().slice(1));
  }

  const spellings = [...new Set(texts)].map((spelling) => Buffer.from(spelling));
  const hasLatin1Form = isLatin1Type(contentType) && /^[ -\xff]+$/.test(text);
  return hasLatin1Form ? [...spellings, Buffer.from(text, "latin1")] : spellings;
}

/** Some encoders escape all that is not ASCII, in either case, and PHP's also escapes "/". */
function jsonSpellings(text: string): string[] {
  const hexOf = (unit: string) => unit.charCodeAt(0).toString(16).padStart(4, "0");
  return [text, JSON.stringify(text).slice(1, -1)]
    .flatMap((form) => [
      form,
      form.replace(/[^ -~]/g, (unit) => `\\u${hexOf(unit)}`),
      form.replace(/[^ -~]/g, (unit) => `\\u${hexOf(unit).toUpperCase()}`),
    ])
    .flatMap((form) => [form, form.replaceAll("/", "\\/")]);
}

/**
 * A payload without its content encoding, or null if that is more than `SMALL_PAYLOAD_BYTES`. One
 * that is not compressed as its label says is returned as it is.
 */
export function decompressSmall({ bytes, contentEncoding }: Payload): Buffer | null {
  const stored = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const compression = compressionOf(contentEncoding);
  if (!compression) return stored;

  try {
    const decompress = compression === "brotli" ? brotliDecompressSync : unzipSync;
    return decompress(stored, { maxOutputLength: SMALL_PAYLOAD_BYTES });
  } catch (error) {
    return codeOf(error) === "ERR_BUFFER_TOO_LARGE" ? null : stored;
  }
}

/** A line's worth of text from just before `offset`, with "…" where it is cut. Null if binary. */
export function previewOf(bytes: Buffer, contentType: string | null, offset = 0): string | null {
  const start = Math.max(0, offset - BYTES_BEFORE_MATCH);
  const end = start + PREVIEW_BYTES;
  const text = bytes
    .toString(isLatin1Type(contentType) ? "latin1" : "utf8", start, end)
    // A cut can fall inside a character.
    .replace(/^\uFFFD{1,3}|\uFFFD$/g, "");

  const unreadable = text.match(/[^\P{Cc}\s]|\uFFFD/gu)?.length ?? 0;
  if (text.includes("\0") || unreadable > text.length / 5) return null;
  return `${start > 0 ? "…" : ""}${text}${end < bytes.length ? "…" : ""}`;
}
