import { createHmac, timingSafeEqual } from "node:crypto";
import { hashInSteps, type Steps } from "../hash-in-steps.ts";
import type { Verification } from "../standard-webhooks.ts";

export function hmacOf(
  hash: string,
  secret: string,
  prefix: string,
  body: Uint8Array,
): Steps<Buffer> {
  return hashInSteps(createHmac(hash, secret).update(prefix), body);
}

/** Compares in constant time. */
export function checkSignatures(header: string, given: string[], expected: string): Verification {
  const wanted = Buffer.from(expected);
  const matches = given
    .map((signature) => Buffer.from(signature))
    .some((signature) => signature.length === wanted.length && timingSafeEqual(signature, wanted));
  if (matches) return { ok: true };

  const problem = `the signature in ${header} does not match; check that both sides have the same secret`;
  return { ok: false, problem };
}

export function checkTimestamp(text: string, now: number, toleranceSeconds: number): Verification {
  if (Math.abs(now / 1000 - Number(text)) <= toleranceSeconds) return { ok: true };

  const problem = `the signed timestamp is over ${toleranceSeconds} seconds from this clock`;
  return { ok: false, problem };
}

export function missing(header: string): Verification {
  return { ok: false, problem: `the header ${header} is missing; check the source's provider` };
}
