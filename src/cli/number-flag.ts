import { z } from "zod";

/** A flag's text as a number. Text that is not one stays as it is, for `schema` to refuse. */
export function numberFlag<Schema extends z.ZodType>(schema: Schema) {
  const toNumber = (value: unknown) =>
    typeof value === "string" && /^-?(\d+\.?\d*|\.\d+)$/.test(value) ? Number(value) : value;
  return z.preprocess(toNumber, schema);
}
