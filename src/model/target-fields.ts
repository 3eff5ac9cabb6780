import { z } from "zod";
import { hasUnescapedCredentials, UNESCAPED_CREDENTIALS } from "./unescaped-credentials.ts";

const MAX_HEADERS = 50;
const MAX_HEADER_BYTES = 8192;

/** Headers that the gateway sets itself, or that belong to the connection. */
const RESERVED_HEADER = new RegExp(
  "^(webhook-.*|reknock-.*|content-(type|length|encoding)|host|connection|keep-alive|" +
    "proxy-connection|transfer-encoding|te|trailer|upgrade|expect)$",
  "i",
);

const HTTP_URL = /^https?:\/\/[^/\\]/i;

export const url = z
  .string()
  .trim()
  .max(2048, { abort: true })
  // `toDraft` checks a URL that does parse, because only it knows whether the URL is a new one.
  .refine((text) => !HTTP_URL.test(text) || URL.canParse(text) || !hasUnescapedCredentials(text), {
    error: UNESCAPED_CREDENTIALS,
    abort: true,
  })
  .refine((text) => HTTP_URL.test(text) && URL.canParse(text), {
    error: 'must be a full http or https URL, such as "https://example.com/hooks"',
    abort: true,
  })
  .refine(
    (text) => !/[\s\p{Cc}\p{Cs}]/u.test(text),
    "must not contain spaces or control characters; write a space as %20",
  )
  .describe("Credentials in it become Basic authentication.");

export const anyHeaderName = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,200}$/, "is not a header name; use letters, digits and hyphens");

export const headerName = anyHeaderName.refine(
  (name) => !RESERVED_HEADER.test(name),
  "is set by the gateway; remove it",
);

export const headerValue = z
  .string()
  .regex(/^[\t\x20-\x7e]*$/, "must be printable ASCII on one line")
  .trim();

export const headers = z
  .record(headerName, headerValue)
  .refine((all) => Object.keys(all).length <= MAX_HEADERS, `must be at most ${MAX_HEADERS}`)
  .refine(
    (all) => Object.entries(all).flat().join("").length <= MAX_HEADER_BYTES,
    "must be at most 8KB in all",
  )
  .refine((all) => {
    const names = Object.keys(all).map((name) => name.toLowerCase());
    return new Set(names).size === names.length;
  }, "must not name one header twice; case does not tell them apart");

const SECRET = 'must be "whsec_" and then 24 to 64 bytes in base64; leave it out to have one made';

export const secret = z
  .string()
  .trim()
  .regex(/^whsec_([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/, {
    error: SECRET,
    abort: true,
  })
  .refine((text) => {
    const bytes = Buffer.byteLength(text.slice("whsec_".length), "base64");
    return bytes >= 24 && bytes <= 64;
  }, SECRET);
