import type { FieldError } from "../model/errors.ts";

/** A request that the gateway refused, or that got no usable answer. */
export class ApiError extends Error {
  override readonly name = "ApiError";
  /**
   * The `code` in the gateway's error response. It is `unreachableError` if no response came, and
   * `unexpected_answer` if the response was not one of Reknock's.
   */
  readonly code: string;
  /** The HTTP status, or null if no response came. */
  readonly status: number | null;
  readonly retryAfterMs: number | null;
  /** The fields of the request that were refused, if the gateway named any. */
  readonly fieldErrors: FieldError[] | undefined;

  constructor(
    message: string,
    details: {
      code: string;
      status?: number;
      retryAfterMs?: number;
      fieldErrors?: FieldError[];
      cause?: unknown;
    },
  ) {
    super(message, { cause: details.cause });
    this.code = details.code;
    this.status = details.status ?? null;
    this.retryAfterMs = details.retryAfterMs ?? null;
    this.fieldErrors = details.fieldErrors;
  }
}

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.code === "not_found";
}

/** For `catch`: what does not exist becomes null, and any other error is thrown again. */
export function ignoreNotFound(error: unknown): null {
  if (isNotFound(error)) return null;
  throw error;
}
