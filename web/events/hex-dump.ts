export const MAX_HEX_BYTES = 4096;

const BYTES_PER_LINE = 16;

/** The first bytes, in lines of an offset, sixteen bytes in hex, and those of them that are ASCII. */
export function hexDump(bytes: Uint8Array): string {
  const lines: string[] = [];
  for (let offset = 0; offset < Math.min(bytes.length, MAX_HEX_BYTES); offset += BYTES_PER_LINE) {
    const line = bytes.subarray(offset, offset + BYTES_PER_LINE);
    const hex = Array.from(line, (byte) => toHex(byte, 2)).join(" ");
    const ascii = String.fromCharCode(...line).replace(/[^ -~]/g, ".");
    lines.push(`${toHex(offset, 4)}  ${hex.padEnd(3 * BYTES_PER_LINE)} ${ascii}`);
  }
  return lines.join("\n");
}

function toHex(value: number, digits: number): string {
  return value.toString(16).padStart(digits, "0");
}
