/** Each stable error code, with the HTTP status that carries it. */
export const STATUS_OF_CODE = {
  invalid_request: 400,
  invalid_payload: 400,
  forbidden_address: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  too_slow: 408,
  wrong_state: 409,
  limit_reached: 409,
  too_large: 413,
  idempotency_mismatch: 422,
  rate_limited: 429,
  invalid_configuration: 500,
  internal: 500,
  store_unavailable: 503,
  store_full: 503,
  overloaded: 503,
  shutting_down: 503,
} as const;

export type ErrorCode = keyof typeof STATUS_OF_CODE;

/** An error as plain data, which can cross a thread or sit in a list of results. */
export interface ErrorData {
  code: ErrorCode;
  message: string;
  /** For `rate_limited`: how long until the same request would be taken. */
  retryAfterMs?: number | undefined;
}

/** What is wrong with one field of a request, for a form to show beside that field. */
export interface FieldError {
  /** Such as `["retry", "schedule", 1]`. */
  path: (string | number)[];
  /** Completes a sentence that starts with the field's name, such as "must be at least 1". */
  message: string;
}

/** A failure that the caller can act on. Its message names the cause and the remedy. */
export class ReknockError extends Error implements ErrorData {
  override readonly name = "ReknockError";
  readonly code: ErrorCode;
  readonly fieldErrors: FieldError[] | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    options?: ErrorOptions & { fieldErrors?: FieldError[]; retryAfterMs?: number },
  ) {
    super(message, options);
    this.code = code;
    this.fieldErrors = options?.fieldErrors;
    this.retryAfterMs = options?.retryAfterMs;
  }
}

export function notFound(noun: string, id: string): ReknockError {
  return new ReknockError("not_found", `There is no ${noun} ${quote(id)}. Check the id.`);
}

export function wrongState(message: string): ReknockError {
  return new ReknockError("wrong_state", message);
}

export function invalidRequest(message: string): ReknockError {
  return new ReknockError("invalid_request", message);
}

/** Refuses one field. `detail` is the whole error, for when the name and `message` say too little. */
export function invalidField(
  path: FieldError["path"],
  message: string,
  detail = `${path.join(".")} ${message}.`,
): ReknockError {
  return new ReknockError("invalid_request", detail, { fieldErrors: [{ path, message }] });
}

/** Whether the same call may succeed later. */
export function isTemporary(error: unknown): error is ReknockError {
  return error instanceof ReknockError && STATUS_OF_CODE[error.code] === 503;
}

/** The `code` of a system or driver error. */
export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

export function messageOf(error: unknown): string {
  if (error instanceof AggregateError) return messageOf(error.errors[0]);
  return error instanceof Error ? error.message : String(error);
}

/** Quotes a caller's text for a message: shortened, and with control characters escaped. */
export function quote(text: string): string {
  return `"${printable(text.length > 80 ? `${text.slice(0, 80)}…` : text)}"`;
}

/** Spells out the characters that could move a terminal's cursor or reorder its text. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Cs}\p{Bidi_Control}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
