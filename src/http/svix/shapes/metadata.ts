import { z } from "zod";

// Svix's `metadata` is the entries of Reknock's whose values are text. Fields that have no meaning
// here are stored in it under one more key, so that they are read back as they were written.

const EXTRAS_KEY = "svixFields";

type Metadata = Record<string, unknown>;

export const textMetadata = z.record(z.string(), z.string());

export function textEntriesOf(metadata: Metadata): Record<string, string> {
  const entries = Object.entries(metadata);
  return Object.fromEntries(
    entries.filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}

/** The stored extras, or none if an edit through the native API has made them invalid. */
export function extrasOf<Shape extends z.ZodRawShape>(
  metadata: Metadata,
  schema: z.ZodObject<Shape>,
): Partial<z.output<z.ZodObject<Shape>>> {
  return schema.safeParse(metadata[EXTRAS_KEY] ?? {}).data ?? {};
}

/** Replaces the text entries and the extras, and keeps the entries that Svix's API cannot show. */
export function toMetadata(before: Metadata, texts: Metadata, extras: Metadata): Metadata {
  const hidden = Object.entries(before).filter(
    ([name, value]) => typeof value !== "string" && name !== EXTRAS_KEY,
  );
  const kept = Object.entries(extras).filter(([, value]) => (value ?? false) !== false);
  return {
    ...Object.fromEntries(hidden),
    ...texts,
    ...(kept.length > 0 && { [EXTRAS_KEY]: Object.fromEntries(kept) }),
  };
}
