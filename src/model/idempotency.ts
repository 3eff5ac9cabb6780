import { createHash } from "node:crypto";
import { z } from "zod";
import { parse } from "./validation.ts";

const options = z.strictObject({ idempotencyKey: z.string().optional() });

/** The options of a call that may be repeated after a lost answer. */
export type IdempotencyOptions = z.input<typeof options>;

/** Where an idempotency key counts as used. In another scope, the same key is a new one. */
interface KeyScope {
  action:
    | "destination.create"
    | "destination.rotate"
    | "source.create"
    | "tenant.create"
    | "event-type.create"
    | "replay"
    | "backfill"
    | "job";
  tenant: string | null;
  /** What the request is about, so that one key can create or change several things. */
  subject?: unknown;
}

/** The idempotency key of a request other than a send, and what a repeat of it must match. */
export interface RequestKey {
  key: string;
  /** A hash of the key and its scope. */
  id: string;
  /** A hash of the request. */
  fingerprint: string;
}

/** Null if the caller gave no key. `input` must be parsed, which fixes the order of its fields. */
export function toRequestKey(
  given: IdempotencyOptions,
  { action, tenant, subject }: KeyScope,
  input: unknown,
): RequestKey | null {
  const key = parse(options, Object(given), { noun: "option" }).idempotencyKey;
  if (!key) return null;

  return { key, id: hashOf([action, tenant, subject, key]), fingerprint: hashOf(input) };
}

function hashOf(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64url");
}
