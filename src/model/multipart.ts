import type { Steps } from "./steps.ts";

const BYTES_PER_STEP = 512 * 1024;
const PARTS_PER_STEP = 200;
const MAX_HEADER_BYTES = 2048;

const BOUNDARY = /^multipart\/form-data\s*;(?:.*;)?\s*boundary=(?:"([^"]{1,70})"|([^\s;]{1,70}))/i;
const FIELD_NAME = /^content-disposition:.*?;\s*name=(?:"([^"]*)"|([^\s;]+))/im;

/** Null unless the content type is that of a multipart form. */
export function boundaryOf(contentType: string): string | null {
  const [, quoted, bare] = BOUNDARY.exec(contentType) ?? [];
  return quoted ?? bare ?? null;
}

/** The first value of each of these fields that a multipart form has. Nothing is copied. */
export function* multipartFields(
  form: Uint8Array,
  boundary: string,
  names: string[],
): Steps<Map<string, Uint8Array>> {
  const bytes = Buffer.from(form.buffer, form.byteOffset, form.length);
  const delimiter = Buffer.from(`\r\n--${boundary}`, "latin1");
  const fields = new Map<string, Uint8Array>();

  let start = yield* find(bytes, delimiter.subarray("\r\n".length), 0);
  for (let count = 1; start !== -1; count += 1) {
    const end = yield* find(bytes, delimiter, start + 1);
    if (end === -1) break;

    const part = bytes.subarray(start, end);
    const headersEnd = part.subarray(0, MAX_HEADER_BYTES).indexOf("\r\n\r\n");
    const [, quoted, bare] = FIELD_NAME.exec(part.toString("utf8", 0, headersEnd)) ?? [];
    const name = quoted ?? bare ?? "";
    if (names.includes(name) && !fields.has(name)) {
      fields.set(name, part.subarray(headersEnd + "\r\n\r\n".length));
    }
    start = end;
    if (count % PARTS_PER_STEP === 0) yield;
  }
  return fields;
}

function* find(bytes: Buffer, text: Buffer, from: number): Steps<number> {
  for (let start = from; start < bytes.length; start += BYTES_PER_STEP) {
    if (start > from) yield;
    const index = bytes.subarray(start, start + BYTES_PER_STEP + text.length).indexOf(text);
    if (index !== -1) return start + index;
  }
  return -1;
}
