import type { Inbound } from "./provider.ts";

type Fields = Record<string, unknown>;

const decoder = new TextDecoder();

/** The fields of a JSON body, or of the JSON in a form's `payload`. Empty for any other body. */
export function fieldsOf({ headers, body }: Inbound): Fields {
  const text = decoder.decode(body);
  const isForm = headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
  try {
    return asFields(JSON.parse((isForm && new URLSearchParams(text).get("payload")) || text));
  } catch {
    return {};
  }
}

export function asFields(value: unknown): Fields {
  return Object(value);
}
