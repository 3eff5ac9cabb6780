import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../model/duration.ts";
import type { StoredAuth } from "../model/receiver-access.ts";
import type { HttpResult } from "../policy/classification.ts";
import { parseRetryAfter } from "../policy/retry-after.ts";
import { OutboundError } from "./network-errors.ts";
import type { Shortage } from "./shortages.ts";
import { readGrant } from "./token-request.ts";

/** Its times are on `performance.now()`. */
export interface Token {
  value: string;
  requestedAt: number;
  renewAt: number;
}

/** A token endpoint gets at most one request in this time from a worker, whatever goes wrong. */
const MIN_INTERVAL_MS = 1000;
const MAX_RETRY_AFTER_MS = 60_000;

/** For a token that does not say when it expires. A 401 ends it sooner. */
const DEFAULT_LIFETIME_SECONDS = 3600;

/** A token is renewed this long before it expires, or when a quarter of its life is left. */
const MAX_MARGIN_MS = 60_000;

type Post = (timeoutMs: number) => Promise<HttpResult | Shortage>;

/** Keeps the OAuth2 token of one client. It fetches one at a time, for all who wait. */
export class TokenSource {
  readonly #auth: StoredAuth;
  readonly #post: Post;
  #token: Token | null = null;
  #fetching: Promise<Token | Shortage> | null = null;
  /** Until `#nextRequestAt`, the last failure is the answer. */
  #failure: { error: unknown } | null = null;
  #nextRequestAt = 0;

  constructor(auth: StoredAuth, post: Post) {
    this.#auth = auth;
    this.#post = post;
  }

  /** Throws an `OutboundError` if there is no token within the time. */
  async get(timeoutMs: number): Promise<Token | Shortage> {
    const now = performance.now();
    if (this.#token && now < this.#token.renewAt) return this.#token;
    if (this.#failure && now < this.#nextRequestAt) throw this.#failure.error;

    this.#fetching ??= this.#fetch(timeoutMs).finally(() => {
      this.#fetching = null;
    });
    return withinTime(this.#fetching, timeoutMs);
  }

  /** Requests that were in flight together all report the same token, and only that one goes. */
  drop(token: Token): void {
    if (this.#token === token) this.#token = null;
  }

  async #fetch(timeoutMs: number): Promise<Token | Shortage> {
    const waitMs = this.#nextRequestAt - performance.now();
    if (waitMs > 0) await sleep(waitMs);

    const requestedAt = performance.now();
    const result = await this.#post(timeoutMs);
    if (typeof result === "string") return result;

    this.#nextRequestAt = performance.now() + intervalAfter(result);
    try {
      const grant = readGrant(result, this.#auth);
      const lifetimeMs = 1000 * (grant.expires_in ?? DEFAULT_LIFETIME_SECONDS);
      const renewAt = requestedAt + lifetimeMs - Math.min(lifetimeMs / 4, MAX_MARGIN_MS);
      this.#token = { value: grant.access_token, requestedAt, renewAt };
      this.#failure = null;
      return this.#token;
    } catch (error) {
      this.#failure = { error };
      throw error;
    }
  }
}

function intervalAfter(result: HttpResult): number {
  const isRefusal = result.kind === "response" && result.statusCode >= 400;
  const askedMs = isRefusal ? parseRetryAfter(result.retryAfter, Date.now()) : null;
  return Math.max(MIN_INTERVAL_MS, Math.min(askedMs ?? 0, MAX_RETRY_AFTER_MS));
}

/** The request's own failure says more than a timeout, so it gets a moment to arrive first. */
const GRACE_MS = 100;

function withinTime<Value>(promise: Promise<Value>, timeoutMs: number): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      const message = `No token came within the timeout of ${formatDuration(timeoutMs)}.`;
      reject(new OutboundError("auth", message));
    }, timeoutMs + GRACE_MS);
    promise.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
