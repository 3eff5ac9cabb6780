/** Thrown by a handler to undo its writes and have the event retried after at least `seconds`. */
export class RetryAfterError extends Error {
  override readonly name = "RetryAfterError";
  readonly seconds: number;

  constructor(seconds: number, options?: ErrorOptions) {
    if (!(seconds >= 0 && Number.isSafeInteger(Math.ceil(seconds)))) {
      throw new TypeError("RetryAfterError takes the wait as a number of seconds, such as 30.");
    }

    // `Retry-After` has no fractions, and rounding down would bring the retry early.
    const whole = Math.ceil(seconds);
    super(`The handler asks for this event again in ${whole} s.`, options);
    this.seconds = whole;
  }
}

/** Thrown by a handler to undo its writes and stop the retries. The sender sees the message. */
export class RejectedError extends Error {
  override readonly name = "RejectedError";

  constructor(message = "The handler rejected this event.", options?: ErrorOptions) {
    super(message, options);
  }
}
