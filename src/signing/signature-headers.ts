import type { Steps } from "./hash-in-steps.ts";
import { type HmacRecipe, signatureOf } from "./hmac-scheme.ts";
import { fillTemplate, type Placeholders } from "./template.ts";

/** An HMAC signature, and the templates of the headers that carry it. */
export interface HeaderScheme extends HmacRecipe {
  headers: Record<string, string>;
}

/** `v1={signature}` in a list of named entries, as in Stripe's header. */
const NAMED_ENTRY = /(?<=^|[,;] ?)[\w-]+=\{signature\}(?=[,;]|$)/;
const ENTRY_SEPARATOR = /[,;] ?/;

/** `v1,{signature}` on its own, as in Standard Webhooks. */
const VERSIONED_SIGNATURE = /^\w+,\{signature\}$/;

/** The scheme's headers. One that can carry several signatures gets one for each secret. */
export function* signatureHeaders(
  scheme: HeaderScheme,
  secrets: string[],
  values: Placeholders,
  body: Uint8Array,
): Steps<Record<string, string>> {
  const signatures: string[] = [];
  for (const secret of secrets) signatures.push(yield* signatureOf(scheme, secret, values, body));

  const all = { ...values };
  for (const [index, signature] of signatures.entries()) all[`signature${index || ""}`] = signature;

  const headers = Object.entries(scheme.headers).map(([name, template]) => [
    name.toLowerCase(),
    fillTemplate(withRoomFor(signatures.length, template), all),
  ]);
  return Object.fromEntries(headers);
}

/** The reverse of filling in a header's template: what the header has for one placeholder. */
export function valuesInHeader(template: string, header: string, placeholder: string): string[] {
  const separator = VERSIONED_SIGNATURE.test(template) ? / +/ : /[,;]/;
  const entriesOf = (text: string) => text.split(separator).map((entry) => entry.trim());

  const label = entriesOf(template)
    .find((entry) => entry.endsWith(`{${placeholder}}`))
    ?.replace(`{${placeholder}}`, "");
  if (label === undefined) return [];
  return entriesOf(header)
    .filter((entry) => entry.startsWith(label))
    .map((entry) => entry.slice(label.length));
}

export function carriesSeveralSignatures(template: string): boolean {
  return withRoomFor(2, template) !== template;
}

/** Repeats the entry that has `{signature}`, with `{signature1}` and so on. */
function withRoomFor(count: number, template: string): string {
  if (count <= 1) return template;

  const repeat = (entry: string, separator: string) =>
    Array.from({ length: count }, (_, index) =>
      entry.replace("{signature}", `{signature${index || ""}}`),
    ).join(separator);
  if (VERSIONED_SIGNATURE.test(template)) return repeat(template, " ");

  const separator = ENTRY_SEPARATOR.exec(template)?.[0];
  return separator ? template.replace(NAMED_ENTRY, (entry) => repeat(entry, separator)) : template;
}
