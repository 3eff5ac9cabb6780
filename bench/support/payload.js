import { randomBytes } from "node:crypto";

/** 1 KB of JSON that does not compress away. */
export const PAYLOAD = Buffer.from(
  JSON.stringify({ type: "invoice.paid", data: randomBytes(496).toString("hex").slice(0, 991) }),
);
