import { ApiError } from "./errors.ts";

const FIRST_WAIT_MS = 250;
const MAX_WAIT_MS = 10_000;

/** Repeats a request that has an idempotency key, after a failure that may pass. */
export async function withRetries<Result>(
  retries: number,
  attempt: () => Promise<Result>,
): Promise<Result> {
  for (let failures = 0; ; failures += 1) {
    try {
      return await attempt();
    } catch (error) {
      if (!isRetryable(error) || failures >= retries) throw error;
      const backoffMs = FIRST_WAIT_MS * 2 ** failures * (0.5 + Math.random() / 2);
      await sleep(Math.max(error.retryAfterMs ?? 0, Math.min(backoffMs, MAX_WAIT_MS)));
    }
  }
}

export function isRetryable(error: unknown): error is ApiError {
  if (!(error instanceof ApiError)) return false;
  // The caller decides whether to accept a long wait, such as the one for a full disk.
  if ((error.retryAfterMs ?? 0) > MAX_WAIT_MS) return false;

  const { code, status } = error;
  if (status === null) return code === "unreachable";
  return status === 408 || status === 429 || status >= 500;
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** `crypto.randomUUID` is missing in a page that was served over plain HTTP. */
export function newIdempotencyKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
