import { MEGABYTE } from "../../../model/size.ts";

export interface Line {
  /** The line number, starting at 1. */
  number: number;
  bytes: Buffer;
}

const LINE_FEED = 0x0a;
const MAX_LINES = 1000;
const MAX_BYTES = 4 * MEGABYTE;

/**
 * Yields the non-blank lines, in batches that fit one request. A batch never waits for more input,
 * so lines from a slow pipe are sent as they arrive.
 */
export async function* batchesOfLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Line[]> {
  let number = 0;
  for await (const arrived of splitLines(chunks)) {
    let batch: Line[] = [];
    let size = 0;

    for (const bytes of arrived.map(withoutFraming)) {
      number += 1;
      if (isBlank(bytes)) continue;

      if (batch.length === MAX_LINES || (batch.length > 0 && size + bytes.length > MAX_BYTES)) {
        yield batch;
        [batch, size] = [[], 0];
      }
      batch.push({ number, bytes });
      size += bytes.length;
    }
    if (batch.length > 0) yield batch;
  }
}

/** Yields the lines that each chunk completes, as bytes, because decoding could alter them. */
async function* splitLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  let unfinished: Buffer[] = [];
  for await (const chunk of chunks) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      lines.push(Buffer.concat([...unfinished, chunk.subarray(start, end)]));
      unfinished = [];
      start = end + 1;
    }
    unfinished.push(chunk.subarray(start));
    yield lines;
  }
  yield [Buffer.concat(unfinished)];
}

/** Strips a byte order mark and a final carriage return, which are not part of the payload. */
function withoutFraming(line: Buffer): Buffer {
  const start = line.toString("utf8", 0, 3) === "\ufeff" ? 3 : 0;
  return line.subarray(start, line.at(-1) === 0x0d ? -1 : undefined);
}

function isBlank(line: Buffer): boolean {
  return line.every((byte) => byte === 0x20 || byte === 0x09 || byte === 0x0d);
}
