import { pipeline, Readable } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { compressionOf } from "../model/content-type.ts";
import { codeOf } from "../model/errors.ts";
import { PayloadMatcher, previewOf } from "../model/payload-search.ts";
import { MEGABYTE } from "../model/size.ts";
import type { LargeEvent, PayloadMatch } from "../operations/deliveries/event-search.ts";
import type { Store } from "../operations/store.ts";

/** A small gzip payload can hold gigabytes, so only this much of it is searched. */
const MAX_DECOMPRESSED_BYTES = 64 * MEGABYTE;

const CHUNK_BYTES = 256 * 1024;

/** The codes of a purged event, and of bytes that are not compressed as their label says. */
const UNREADABLE = /^(not_found$|Z_|ERR__ERROR_)/;

/** Searches one payload a chunk at a time, and calls `rest` after each. */
export async function searchLargePayload(
  store: Store,
  event: LargeEvent,
  text: string,
  rest: (workStartedAt: number) => Promise<void>,
): Promise<{ match: PayloadMatch | null; bytesRead: number }> {
  const { id, size, contentType } = event;
  const matcher = new PayloadMatcher(text);
  let window = Buffer.alloc(0);
  let bytesRead = 0;
  let startedAt = performance.now();

  try {
    for await (const chunk of decompressedChunks(store, event)) {
      window = Buffer.concat([window.subarray(-matcher.overlapFor(contentType)), chunk]);
      bytesRead += chunk.length;

      const offset = matcher.indexIn(window, contentType);
      if (offset !== -1) {
        return { match: { id, preview: previewOf(window, contentType, offset) }, bytesRead };
      }
      if (bytesRead > Math.max(size, MAX_DECOMPRESSED_BYTES)) break;
      await rest(startedAt);
      startedAt = performance.now();
    }
  } catch (error) {
    if (!UNREADABLE.test(codeOf(error))) throw error;
  }
  return { match: null, bytesRead };
}

function decompressedChunks(store: Store, event: LargeEvent): AsyncIterable<Uint8Array> {
  const compression = compressionOf(event.contentEncoding);
  if (!compression) return storedChunks(store, event);

  const create = compression === "brotli" ? createBrotliDecompress : createUnzip;
  const source = Readable.from(storedChunks(store, event), { objectMode: false });
  // An error also destroys the last stream, so it reaches whoever reads that.
  return pipeline(source, create({ chunkSize: CHUNK_BYTES }), () => {});
}

async function* storedChunks(store: Store, { id, size }: LargeEvent): AsyncGenerator<Uint8Array> {
  // A payload that is stored in parts is empty in its event's row.
  const { bytes } = await store.getPayload(id);
  for (let position = 0; position < size; ) {
    const chunk =
      bytes.length > 0
        ? bytes.subarray(position, position + CHUNK_BYTES)
        : await store.readPayloadPart(id, position);
    position += chunk.length;
    yield chunk;
  }
}
