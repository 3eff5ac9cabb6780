import type { Compression } from "../../src/model/content-type.ts";

/**
 * Decompresses until there are more than `maxBytes`, since a small payload can hold gigabytes. Null
 * if the bytes are not in that format, or the browser does not know it.
 */
export async function decompressStart(
  bytes: Uint8Array,
  compression: Compression,
  maxBytes: number,
): Promise<Uint8Array | null> {
  try {
    // Only some browsers have "brotli", so the DOM's types may lack it.
    const decompressor = new DecompressionStream(compression as CompressionFormat);
    const reader = inSlices(bytes).pipeThrough(decompressor).getReader();
    const chunks: Uint8Array<ArrayBuffer>[] = [];

    for (let size = 0; size <= maxBytes; ) {
      const { done, value } = await reader.read();
      if (done) break;
      chunks.push(value);
      size += value.length;
    }
    await reader.cancel();
    return new Uint8Array(await new Blob(chunks).arrayBuffer());
  } catch {
    return null;
  }
}

const SLICE_BYTES = 4096;

/** A browser decompresses each chunk of its input whole, so the chunks must be small. */
function inSlices(bytes: Uint8Array): ReadableStream<BufferSource> {
  let offset = 0;
  return new ReadableStream({
    pull(controller) {
      if (offset >= bytes.length) return controller.close();
      controller.enqueue(bytes.slice(offset, offset + SLICE_BYTES));
      offset += SLICE_BYTES;
    },
  });
}
