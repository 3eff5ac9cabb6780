import { isUtf8 } from "node:buffer";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client, type Receipt } from "../../../client/index.ts";
import type { BatchEvent } from "../../../model/event.ts";
import { CommandError, isUnavailable } from "../errors.ts";
import { pluralize } from "../format.ts";
import type { Line } from "./json-lines.ts";
import { findFormatProblem } from "./line-format.ts";

/** The event fields that are the same for every line. */
export type CommonFields = Omit<BatchEvent, "body">;

/** The API error codes that a single bad line can cause. */
const BAD_LINE_CODES = ["invalid_payload", "too_large", "idempotency_mismatch"];

/** Sends lines as events in order, stops at the first bad line, and tracks its progress. */
export class LineSender {
  readonly sent = { events: 0, deliveries: 0, unrouted: 0 };
  readonly #client: Client;
  readonly #commonFields: CommonFields;
  readonly #key: string;
  readonly #firstLine: number;
  /** Every line before this one has been sent. */
  #nextLine: number;
  /** The last line of a request that has had no response, and so may or may not be stored. */
  #unconfirmedLine: number | null = null;

  constructor(client: Client, commonFields: CommonFields, firstLine: number) {
    this.#client = client;
    this.#commonFields = commonFields;
    this.#key = commonFields.idempotencyKey ?? crypto.randomUUID();
    this.#firstLine = firstLine;
    this.#nextLine = firstLine;
  }

  get nextLine(): number {
    return this.#nextLine;
  }

  /** A batch is all or nothing, so a rejected batch is halved until the bad line is found. */
  async send(lines: Line[]): Promise<void> {
    const [first] = lines;
    if (!first) return;
    this.#nextLine = first.number;

    try {
      await this.#store(lines);
    } catch (error) {
      if (isUnavailable(error)) throw error;
      this.#unconfirmedLine = null;
      // A batch can borrow more of a tenant's rate than the client's own retries wait for.
      if (error instanceof ApiError && error.code === "rate_limited") {
        await sleep(error.retryAfterMs ?? 1000);
        return this.send(lines);
      }
      if (lines.length === 1) throw toLineError(first, error, this.sent.events === 0);

      const half = Math.ceil(lines.length / 2);
      await this.send(lines.slice(0, half));
      await this.send(lines.slice(half));
    }
  }

  /** Says which lines were sent, and how to resume without sending any twice. */
  describeProgress(): string {
    const next = this.#nextLine;
    const { events } = this.sent;
    const sent = `Sent ${pluralize(events, "event")} from ${range(this.#firstLine, next - 1)}`;

    if (this.#unconfirmedLine !== null) {
      return (
        `${events > 0 ? `${sent}. ` : ""}` +
        `No answer confirmed ${range(next, this.#unconfirmedLine)}, ` +
        "and nothing later was sent. To go on with no duplicates, repeat with " +
        `--from-line ${next} --idempotency-key ${this.#key}`
      );
    }
    if (events === 0) return "Nothing was sent.";
    return `${sent}, and nothing later. To go on, repeat with --from-line ${next}`;
  }

  async #store(lines: Line[]): Promise<void> {
    const events = lines.map((line) => this.#toEvent(line));
    const lastLine = lines.at(-1)?.number ?? this.#nextLine;

    this.#unconfirmedLine = lastLine;
    const receipts = await this.#request(events);
    this.#unconfirmedLine = null;
    this.#nextLine = lastLine + 1;

    for (const { deliveries } of receipts) {
      this.sent.events += 1;
      this.sent.deliveries += deliveries;
      if (deliveries === 0) this.sent.unrouted += 1;
    }
  }

  /**
   * A single line is not sent as a batch, so that it may be as large as any payload and its error
   * message does not mention a batch.
   */
  async #request(events: BatchEvent[]): Promise<Receipt[]> {
    const [only] = events;
    if (only && events.length === 1) return [await this.#client.events.send(only)];
    return this.#client.events.sendBatch(events);
  }

  #toEvent({ number, bytes }: Line): BatchEvent {
    if (!isUtf8(bytes))
      throw new CommandError(`Line ${number} is not UTF-8. Save the file as UTF-8.`);
    return {
      ...this.#commonFields,
      body: bytes.toString(),
      idempotencyKey: `${this.#key}:${number}`,
    };
  }
}

function toLineError({ number, bytes }: Line, error: unknown, isFirst: boolean): unknown {
  if (!(error instanceof ApiError && BAD_LINE_CODES.includes(error.code))) return error;

  const mayBeFormat = isFirst && error.code !== "idempotency_mismatch";
  const problem = mayBeFormat ? findFormatProblem(bytes) : null;
  if (problem === null) return new CommandError(`Line ${number}: ${error.message}`);

  const fault = error.code === "too_large" ? "is too large" : "is not valid JSON";
  return new CommandError(`Line ${number} of the input ${fault}. ${problem}`);
}

function range(first: number, last: number): string {
  return first === last ? `line ${first}` : `lines ${first} to ${last}`;
}
