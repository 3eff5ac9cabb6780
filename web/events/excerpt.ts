import { indentJson } from "./indent-json.ts";

export interface Excerpt {
  text: string;
  isBinary: boolean;
  /** How many of the payload's bytes `text` shows. */
  size: number;
}

const MAX_TEXT_BYTES = 64 * 1024;
const MAX_BINARY_BYTES = 512;
const BYTES_PER_LINE = 16;

/** The start of a payload as text or hex, short enough for the page to render at once. */
export function excerptOf(bytes: Uint8Array, isJson: boolean): Excerpt {
  const start = bytes.subarray(0, MAX_TEXT_BYTES);
  const text = asText(start, start.length < bytes.length);
  if (text !== null)
    return { text: isJson ? indentJson(text) : text, isBinary: false, size: start.length };

  const first = bytes.subarray(0, MAX_BINARY_BYTES);
  return { text: asHex(first), isBinary: true, size: first.length };
}

function asText(bytes: Uint8Array, isTruncated: boolean): string | null {
  if (bytes.includes(0)) return null;
  try {
    // Streaming mode accepts a multi-byte character that is cut off at the end.
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: isTruncated });
  } catch {
    return null;
  }
}

function asHex(bytes: Uint8Array): string {
  const lines: string[] = [];
  for (let offset = 0; offset < bytes.length; offset += BYTES_PER_LINE) {
    const line = bytes.subarray(offset, offset + BYTES_PER_LINE);
    lines.push(Array.from(line, (byte) => byte.toString(16).padStart(2, "0")).join(" "));
  }
  return lines.join("\n");
}
