import { z } from "zod";
import { booleanOrText, line } from "../../../model/fields.ts";
import { parse } from "../../../model/validation.ts";

// Svix's SDKs gain fields with each release, so these schemas ignore what they do not know.

/** An id or a `uid` in a path. It is longer than any that is stored, which makes it a 404. */
export const handle = line(1000);

export const uid = z
  .string()
  .max(200)
  .regex(/^[\w.:-]+$/, "must be letters, digits and . _ - :");

const withUid = z.object({ uid: uid.nullish() });

/** For an update, in which only a `uid` that changes must be one that Svix allows. */
export function assertUid(given: string | null | undefined): void {
  parse(withUid, { uid: given });
}

export const rateLimit = z.int().min(1).max(1_000_000);

/** A time with no zone is in UTC. In a query string, an unescaped "+" arrives as a space. */
export const time = z
  .string()
  .transform((text) => text.replace(/ (?=\d\d:\d\d$)/, "+"))
  .transform((text) => (/(Z|[+-]\d\d:\d\d)$/.test(text) ? text : `${text}Z`))
  .pipe(z.iso.datetime({ offset: true, error: 'must be a time, such as "2030-01-31T09:00:00Z"' }));

export function flag(byDefault: boolean) {
  return booleanOrText.default(byDefault);
}

/** Some SDKs join a list with commas, and others repeat its parameter. */
export function listInQuery<Item extends z.ZodType<string, string>>(item: Item) {
  return z
    .union([z.string(), z.array(z.string())])
    .transform((given) => [given].flat().flatMap((text) => text.split(",")))
    .pipe(z.array(item).max(100));
}

/** Refuses a field that would mislead if it were ignored. */
export function notOffered(remedy: string) {
  return z.null({ error: `is not offered by Reknock. ${remedy}` }).optional();
}

export const appParams = z.object({ app: handle });
export const endpointParams = appParams.extend({ endpoint: handle });
export const messageParams = appParams.extend({ message: handle });
