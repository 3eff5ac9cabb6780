import { z } from "zod";
import type { IdempotencyOptions } from "../model/idempotency.ts";

export const idempotencyHeaders = z.object({
  "idempotency-key": z.string().optional().describe("A repeat gets the first answer."),
});

/** Reads the header, quoted or bare, as UTF-8, so that it equals the same key sent in a body. */
export function readIdempotency(headers: z.output<typeof idempotencyHeaders>): IdempotencyOptions {
  const header = headers["idempotency-key"];
  if (header === undefined) return {};

  const text = Buffer.from(header, "latin1").toString();
  return { idempotencyKey: /^"(.*)"$/.exec(text)?.[1]?.replace(/\\(["\\])/g, "$1") ?? text };
}
