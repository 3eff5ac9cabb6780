import { createHash } from "node:crypto";
import { z } from "zod";
import { line } from "./fields.ts";
import { parse } from "./validation.ts";

const options = z.strictObject({ idempotencyKey: line(255).optional() });

/** The options of a call that may be repeated after a lost answer. */
export type IdempotencyOptions = z.input<typeof options>;

/** The idempotency key of a request other than a send, and what a repeat of it must match. */
export interface RequestKey {
  /** Keys of different actions never meet. */
  action: "destination.create" | "destination.rotate" | "source.create" | "replay" | "job";
  tenant: string | null;
  key: string;
  fingerprint: string;
}

/** Null if the caller gave no key. `input` must be parsed, which fixes the order of its fields. */
export function toRequestKey(
  given: IdempotencyOptions,
  scope: Pick<RequestKey, "action" | "tenant">,
  input: unknown,
): RequestKey | null {
  const key = parse(options, Object(given), { noun: "option" }).idempotencyKey;
  if (key === undefined) return null;

  const fingerprint = createHash("sha256").update(JSON.stringify(input)).digest("base64url");
  return { ...scope, key, fingerprint };
}
