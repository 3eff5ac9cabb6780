import { createHash, timingSafeEqual } from "node:crypto";
import type { Expectation, Problem } from "./provider.ts";

/** Compares signatures in constant time. Their length is no secret. */
export function isAmong(given: string[], expected: string): boolean {
  const wanted = Buffer.from(expected);
  return given
    .map((signature) => Buffer.from(signature))
    .some((signature) => signature.length === wanted.length && timingSafeEqual(signature, wanted));
}

/** Compares digests, so that the time taken shows neither the secret nor its length. */
export function isSecret(given: string, secret: string): boolean {
  const digestOf = (text: string) => createHash("sha256").update(text).digest();
  return timingSafeEqual(digestOf(given), digestOf(secret));
}

/** `what` is such as "the header x-signature". */
export function missing(what: string): Problem {
  const remedy = "check that the source has the right provider, and that the sender has the secret";
  return { check: "missing", text: `${what} is missing; ${remedy}` };
}

/** `what` is such as "the signature in x-signature". `also` adds to the remedy. */
export function mismatch(what: string, also?: string): Problem {
  const remedy = `check that both sides have the same secret${also ? `, and ${also}` : ""}`;
  return { check: "mismatch", text: `${what} does not match; ${remedy}` };
}

/** `time` is in milliseconds, and NaN if the timestamp could not be read. */
export function checkTimestamp(
  time: number,
  { now, toleranceSeconds }: Expectation,
): Problem | null {
  const ageSeconds = (now - time) / 1000;
  if (Math.abs(ageSeconds) <= toleranceSeconds) return null;

  const text = Number.isFinite(ageSeconds)
    ? `the signature is right, but its timestamp is ${Math.ceil(Math.abs(ageSeconds))} seconds ` +
      `${ageSeconds > 0 ? "behind" : "ahead of"} this clock, and the tolerance is ` +
      `${toleranceSeconds}; check the clocks on both sides, or raise the source's tolerance`
    : "the signature is right, but its timestamp is not a time; check how the sender writes it";
  return { check: "timestamp", text };
}

/** Node gives a header's bytes as one character each. Senders write UTF-8. */
export function asText(headerValue: string): string {
  return Buffer.from(headerValue, "latin1").toString();
}
