import { randomBytes } from "node:crypto";

/** 1 KB of JSON, filled with random data so that it compresses poorly. */
export const PAYLOAD = Buffer.from(
  JSON.stringify({ type: "invoice.paid", data: randomBytes(496).toString("hex").slice(0, 991) }),
);
