import type { Inbound } from "./provider.ts";

export type Fields = Record<string, unknown>;

export function asFields(value: unknown): Fields {
  return Object(value);
}

export function isForm({ headers }: Inbound): boolean {
  return headers["content-type"]?.startsWith("application/x-www-form-urlencoded") ?? false;
}
