import { hashInSteps, type Steps } from "./hash-in-steps.ts";
import {
  compareSignatures,
  type Message,
  readHeaders,
  startSignature,
  toHeaders,
  type Verification,
} from "./standard-webhooks.ts";

// The gateway's versions of `signedHeaders` and `verify`. A large body does not hold the event loop.

export function* signedHeadersInSteps(
  message: Message,
  secrets: string[],
): Steps<Record<string, string>> {
  const digests: Buffer[] = [];
  for (const secret of secrets) {
    digests.push(yield* hashInSteps(startSignature(message, secret), message.body));
  }
  return toHeaders(message, digests);
}

export function* verifyInSteps(
  headers: Record<string, string | undefined>,
  body: Uint8Array,
  secret: string,
  now: number,
  toleranceSeconds: number,
): Steps<Verification> {
  const given = readHeaders(headers, now, toleranceSeconds);
  if (!given.ok) return given;
  const digest = yield* hashInSteps(startSignature(given, secret), body);
  return compareSignatures(given.signatures, digest);
}
