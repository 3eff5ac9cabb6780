import type { Steps } from "./steps.ts";

const BYTES_PER_STEP = 64 * 1024;
const FIELDS_PER_STEP = 500;

const AMPERSAND = 0x26;
const EQUALS = 0x3d;
const PERCENT = 0x25;
const PLUS = 0x2b;
const SPACE = 0x20;

/** The value of each hexadecimal digit by its code, and -1 for any other byte. */
const HEX_VALUES = Int8Array.from({ length: 256 }, (_, byte) => {
  const value = Number.parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(value) ? -1 : value;
});

/** Like `URLSearchParams.get`, for a form of any size. `name` must be ASCII. */
export function* formField(form: Uint8Array, name: string): Steps<Uint8Array | null> {
  const bytes = Buffer.from(form.buffer, form.byteOffset, form.length);
  const maxNameBytes = name.length * "%00".length;

  for (let start = 0, count = 1; start < bytes.length; count += 1) {
    const field = upTo(bytes.subarray(start), AMPERSAND);
    const given = upTo(field, EQUALS);
    if (given.length <= maxNameBytes && (yield* decode(given)).toString() === name) {
      return yield* decode(field.subarray(given.length + 1));
    }
    start += field.length + 1;
    if (count % FIELDS_PER_STEP === 0) yield;
  }
  return null;
}

function upTo(bytes: Buffer, separator: number): Buffer {
  const end = bytes.indexOf(separator);
  return end === -1 ? bytes : bytes.subarray(0, end);
}

function* decode(encoded: Buffer): Steps<Buffer> {
  const decoded = Buffer.allocUnsafe(encoded.length);
  let written = 0;

  for (let read = 0; read < encoded.length; ) {
    const escaped = encoded[read] === PERCENT ? hexByteAt(encoded, read + 1) : -1;
    if (escaped >= 0) decoded[written] = escaped;
    else decoded[written] = encoded[read] === PLUS ? SPACE : (encoded[read] ?? 0);

    read += escaped >= 0 ? 3 : 1;
    written += 1;
    if (written % BYTES_PER_STEP === 0) yield;
  }
  return decoded.subarray(0, written);
}

/** Negative unless two hexadecimal digits are at `start`. */
function hexByteAt(bytes: Buffer, start: number): number {
  const high = HEX_VALUES[bytes[start] ?? 0] ?? -1;
  const low = HEX_VALUES[bytes[start + 1] ?? 0] ?? -1;
  return (high << 4) | low;
}
