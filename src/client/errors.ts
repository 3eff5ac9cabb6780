/** A request that the gateway refused, or that got no usable answer. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  /** The problem's `code`, or `unreachable` or `unexpected_answer` if there was no problem to read. */
  readonly code: string;
  /** Null if no answer came. */
  readonly status: number | null;
  readonly retryAfterMs: number | null;

  constructor(
    message: string,
    details: { code: string; status?: number; retryAfterMs?: number; cause?: unknown },
  ) {
    super(message, { cause: details.cause });
    this.code = details.code;
    this.status = details.status ?? null;
    this.retryAfterMs = details.retryAfterMs ?? null;
  }
}
