import { z } from "zod";

/**
 * Converts a flag's text to a number. Other text is passed on unchanged, for `schema` to reject.
 */
export function numberFlag<Schema extends z.ZodType>(schema: Schema) {
  const toNumber = (value: unknown) =>
    typeof value === "string" && /^-?(\d+\.?\d*|\.\d+)$/.test(value) ? Number(value) : value;
  return z.preprocess(toNumber, schema);
}
