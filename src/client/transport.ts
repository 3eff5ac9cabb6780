import type { Page } from "../model/page.ts";
import { ApiError } from "./errors.ts";
import type { ClientOptions } from "./options.ts";
import { toQueryString } from "./query-string.ts";

export interface RequestOptions {
  query?: object;
  json?: unknown;
  body?: string | Uint8Array;
  headers?: Record<string, string>;
  idempotencyKey?: string;
  /** The gateway responds only when it has counted every match, so `timeoutMs` does not apply. */
  isBulk?: boolean;
}

/** Sends authenticated requests to the gateway's API, and turns failures into `ApiError`. */
export class Transport {
  readonly #base: string;
  readonly #apiKey: string;
  readonly #timeoutMs: number;

  constructor({ url, apiKey, timeoutMs }: Required<ClientOptions>) {
    this.#base = url;
    this.#apiKey = apiKey;
    this.#timeoutMs = timeoutMs;
  }

  async json<Result>(method: string, path: string, options: RequestOptions = {}): Promise<Result> {
    const { status, bytes } = await this.#request(method, path, options);
    const result = status === 204 ? undefined : parseJson(bytes);
    if (result === null) throw this.#unexpectedResponseError(status);
    // The server validates its response against the schema that `Result` is derived from.
    return result as Result;
  }

  async bytes(path: string, options: RequestOptions = {}): Promise<Uint8Array> {
    return (await this.#request("GET", path, options)).bytes;
  }

  /** Every item of a list, a page at a time. */
  async *iterate<Item>(path: string, query: object = {}): AsyncGenerator<Item> {
    let paged: object = { limit: 1000, ...query };
    for (;;) {
      const { data, nextCursor } = await this.json<Page<Item>>("GET", path, { query: paged });
      yield* data;
      if (nextCursor === null) return;
      paged = { ...paged, cursor: nextCursor };
    }
  }

  async #request(
    method: string,
    path: string,
    { query, json, body, headers: given, idempotencyKey, isBulk }: RequestOptions,
  ) {
    const headers = { ...given };
    if (json !== undefined) headers["content-type"] = "application/json";
    if (idempotencyKey !== undefined) headers["idempotency-key"] = toHeader(idempotencyKey);
    assertValidHeaders(headers);
    const request = new Request(`${this.#base}/v1${path}${toQueryString(query)}`, {
      method,
      headers: { authorization: `Bearer ${this.#apiKey}`, ...headers },
      // Sent as a Blob, because `fetch` would give a string the content type text/plain.
      body: json === undefined ? toBlob(body) : JSON.stringify(json),
      redirect: "manual",
      signal: isBulk ? null : AbortSignal.timeout(this.#timeoutMs),
    });

    const fail = (cause: unknown) => Promise.reject(this.#unreachableError(cause));
    const response = await fetch(request).catch(fail);
    const bytes = new Uint8Array(await response.arrayBuffer().catch(fail));
    if (!response.ok) throw this.#toApiError(response, bytes);
    return { status: response.status, bytes };
  }

  #toApiError({ status, headers }: Response, bytes: Uint8Array): ApiError {
    const { code, detail, errors } = Object(parseJson(bytes));
    if (typeof code !== "string" || typeof detail !== "string")
      return this.#unexpectedResponseError(status);

    const retryAfterMs = Number(headers.get("retry-after")) * 1000 || undefined;
    return new ApiError(detail, { code, status, retryAfterMs, fieldErrors: errors });
  }

  #unexpectedResponseError(status: number): ApiError {
    const message =
      `${this.#base} answered ${status}, and not as Reknock does. ` +
      "Check the URL, and any proxy on the way.";
    return new ApiError(message, { code: "unexpected_answer", status });
  }

  #unreachableError(cause: unknown): ApiError {
    const { code, message } = Object(Object(cause).cause ?? cause);
    const why = typeof code === "string" ? code : message;
    const text = `Cannot reach Reknock at ${this.#base} (${why}). Check that it runs, and the URL.`;
    return new ApiError(text, { code: "unreachable", cause });
  }
}

/** Quotes the key and encodes it as UTF-8, one character per byte: headers hold only bytes. */
function toHeader(key: string): string {
  const quoted = `"${key.replace(/["\\]/g, "\\$&")}"`;
  return String.fromCharCode(...new TextEncoder().encode(quoted));
}

function assertValidHeaders(headers: Record<string, string>): void {
  for (const [name, value] of Object.entries(headers)) {
    if (/^[\x20-\x7e\x80-\xff]*$/.test(value)) continue;
    const message = `The ${name} has a character that a header cannot carry. Remove it.`;
    throw new ApiError(message, { code: "invalid_request" });
  }
}

function toBlob(body: RequestOptions["body"]): Blob | undefined {
  if (body === undefined) return undefined;
  return new Blob([typeof body === "string" ? body : new Uint8Array(body)]);
}

function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return null;
  }
}
