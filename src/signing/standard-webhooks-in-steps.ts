import { hashInSteps, type Steps } from "./hash-in-steps.ts";
import { type Message, startSignature, toHeaders } from "./standard-webhooks.ts";

/** The gateway's version of `signedHeaders`. A large body does not hold the event loop. */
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
