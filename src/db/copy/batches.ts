import type { Row } from "./table.ts";

const MAX_ROWS = 1000;
const MAX_BYTES = 256 * 1024;

/** Groups rows into batches of bounded size. A row that is larger than that is a batch of its own. */
export function* inBatches(rows: Iterable<Row>): Generator<Row[]> {
  let batch: Row[] = [];
  let bytes = 0;

  for (const row of rows) {
    const size = sizeOf(row);
    if (batch.length === MAX_ROWS || (batch.length > 0 && bytes + size > MAX_BYTES)) {
      yield batch;
      batch = [];
      bytes = 0;
    }
    batch.push(row);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

function sizeOf(row: Row): number {
  let size = 0;
  for (const value of row) size += value === null || typeof value === "number" ? 8 : value.length;
  return size;
}
