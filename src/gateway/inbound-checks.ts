import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { readBodyFields } from "../model/body-fields.ts";
import { parseDuration } from "../model/duration.ts";
import { ReknockError } from "../model/errors.ts";
import { secretsAt } from "../model/keyring.ts";
import type { Steps } from "../model/steps.ts";
import type { SourceDraft } from "../operations/ingest/sources.ts";
import { hashInSteps } from "../signing/hash-in-steps.ts";
import type { Answer, Inbound, Problem } from "../signing/providers/provider.ts";
import { PROVIDERS } from "../signing/providers/providers.ts";

export type Verdict =
  | { kind: "verified" }
  | { kind: "handshake"; answer: Answer }
  /** A HEAD or GET by which a provider, or a person, checks that the URL exists. */
  | { kind: "probe" }
  | { kind: "refused"; error: ReknockError };

/** Enough to remember about the last 40,000 nonces. */
const MAX_NONCE_CHARACTERS = 5_000_000;

/** Decides what a request to a source is, and whether it may pass. */
export function* checkRequest(request: Inbound, source: SourceDraft, now: number): Steps<Verdict> {
  const provider = PROVIDERS[source.config.provider];
  const { keyring, verifyToken } = source;

  const handshake = keyring && provider.handshake?.(request, { ...keyring, verifyToken });
  if (handshake && "check" in handshake) {
    const error = new ReknockError("forbidden", `The handshake was refused: ${handshake.text}.`);
    return { kind: "refused", error };
  }
  if (handshake) return { kind: "handshake", answer: handshake };

  const isEventByGet = request.method === "GET" && provider.isEventByGet?.(request);
  if (request.method !== "POST" && !isEventByGet) return { kind: "probe" };

  const problem = yield* problemWith(request, source, now);
  if (problem) return { kind: "refused", error: notVerified(problem.text, provider.authenticate) };

  // Standard Webhooks says that a request with this header is never an event.
  const isChallenge = Boolean(request.headers["webhook-challenge"]);
  return isChallenge ? { kind: "handshake", answer: {} } : { kind: "verified" };
}

function* problemWith(request: Inbound, source: SourceDraft, now: number): Steps<Problem | null> {
  const { config, keyring } = source;
  const { verify, signaturePaths = [] } = PROVIDERS[config.provider];
  if (!verify) return null;

  const contentType = request.headers["content-type"] ?? "";
  const fields = yield* readBodyFields(request.body, contentType, signaturePaths);
  const toleranceSeconds = parseDuration(config.tolerance) / 1000;
  const { hmac, token } = config;

  let problem: Problem | null = { check: "missing", text: "the source has no secret; give it one" };
  for (const secret of keyring ? secretsAt(keyring, now) : []) {
    problem = yield* verify(request, { hmac, token, secret, now, toleranceSeconds, fields });
    // Only a mismatch can turn out otherwise with an earlier secret.
    if (problem?.check !== "mismatch") break;
  }
  return problem;
}

/** A 401 that names the kind of credentials which the sender should come back with. */
export class UnverifiedError extends ReknockError {
  authenticate: string | undefined;
}

function notVerified(cause: string, authenticate?: string): ReknockError {
  const error = new UnverifiedError("unauthorized", `The request could not be verified: ${cause}.`);
  error.authenticate = authenticate;
  return error;
}

/** Keeps a signature that does not cover the body from being used again with another body. */
export class UsedNonces {
  /** The hash of each body, by its source and nonce. */
  readonly #bodies = new LRUCache<string, string>({
    maxSize: MAX_NONCE_CHARACTERS,
    sizeCalculation: (hash, key) => hash.length + key.length,
  });

  *use(sourceId: string, nonce: string, body: Uint8Array): Steps<void> {
    const hash = (yield* hashInSteps(createHash("sha256"), body)).toString("base64");
    const key = `${sourceId} ${nonce}`;
    if ((this.#bodies.get(key) ?? hash) !== hash) {
      throw notVerified(
        "the signature's token was already used with another body; check who else sends to this URL",
      );
    }
    this.#bodies.set(key, hash);
  }
}
