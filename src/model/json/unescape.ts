import type { Steps } from "../steps.ts";

const BYTES_PER_STEP = 16 * 1024;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const UNICODE_ESCAPE_BYTES = 6;

/** The byte that each one-letter escape stands for, by that letter's code. */
const ESCAPED = new Uint8Array(128);
for (const letter of '"\\/bfnrt') {
  ESCAPED[letter.charCodeAt(0)] = JSON.parse(`"\\${letter}"`).charCodeAt(0);
}

/**
 * Overwrites a valid JSON string with the UTF-8 of its text, which is never longer, and returns
 * those bytes. UTF-8 cannot hold half a surrogate pair, so that half is returned instead.
 */
export function* unescapeInPlace(json: Uint8Array): Steps<Uint8Array | string> {
  const bytes = Buffer.from(json.buffer, json.byteOffset, json.length);
  const cursor = { read: 1, written: 0 };
  const closingQuote = bytes.length - 1;

  while (cursor.read < closingQuote) {
    const half = unescapeUpTo(bytes, cursor, Math.min(closingQuote, cursor.read + BYTES_PER_STEP));
    if (half !== null) return half;
    yield;
  }
  return bytes.subarray(0, cursor.written);
}

/** Moves the cursor to `end` or just past it. Returns half a surrogate pair, if it meets one. */
function unescapeUpTo(
  bytes: Buffer,
  cursor: { read: number; written: number },
  end: number,
): string | null {
  let { read, written } = cursor;

  while (read < end) {
    if (bytes[read] !== BACKSLASH) {
      bytes[written++] = bytes[read++] ?? 0;
    } else if (bytes[read + 1] !== LETTER_U) {
      bytes[written++] = ESCAPED[bytes[read + 1] ?? 0] ?? 0;
      read += 2;
    } else {
      const character = escapedCharacterAt(bytes, read);
      if (!character.isWellFormed()) return character;
      read += character.length * UNICODE_ESCAPE_BYTES;
      written += bytes.write(character, written);
    }
  }

  Object.assign(cursor, { read, written });
  return null;
}

/** Reads one `\uXXXX`, or two if the first is half a surrogate pair. */
function escapedCharacterAt(bytes: Buffer, start: number): string {
  const first = codeUnitAt(bytes, start);
  const next = start + UNICODE_ESCAPE_BYTES;
  const hasNext = bytes[next] === BACKSLASH && bytes[next + 1] === LETTER_U;
  return first.isWellFormed() || !hasNext ? first : first + codeUnitAt(bytes, next);
}

function codeUnitAt(bytes: Buffer, start: number): string {
  const digits = bytes.toString("latin1", start + 2, start + UNICODE_ESCAPE_BYTES);
  return String.fromCharCode(Number.parseInt(digits, 16));
}
