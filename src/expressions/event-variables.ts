import { promisify } from "node:util";
import { brotliDecompress, unzip } from "node:zlib";
import { compressionOf } from "../model/content-type.ts";
import { codeOf, quote } from "../model/errors.ts";
import { type ExpressionInput, MAX_EXPRESSION_PAYLOAD_BYTES } from "../model/expression.ts";
import { formatSize } from "../model/size.ts";
import { runInSteps } from "../model/steps.ts";
import { formatTime } from "../model/time.ts";
import { ExpressionError } from "./errors.ts";
import { parseExactJson } from "./exact-json.ts";

export const EVENT_FIELDS = ["id", "type", "tenant", "source", "time"] as const;

/** What expressions see of one event. Its payload is parsed once, by the first that reads `body`. */
export class EventVariables {
  /** The size of the payload's JSON, once it has been parsed. */
  parsedBytes = 0;

  readonly #input: ExpressionInput;
  readonly #event: Map<string, string>;
  readonly #headers: Map<string, string>;
  #body: Promise<unknown> | undefined;

  constructor(input: ExpressionInput) {
    const fields = { ...input, time: formatTime(input.createdAt) };
    this.#input = input;
    this.#event = new Map(EVENT_FIELDS.map((name) => [name, fields[name]]));
    this.#headers = new Map(Object.entries(input.headers ?? {}));
  }

  async read(usesBody: boolean): Promise<Record<string, unknown>> {
    if (usesBody) this.#body ??= this.#parse();
    return { event: this.#event, headers: this.#headers, body: usesBody ? await this.#body : null };
  }

  async #parse(): Promise<unknown> {
    const { size, payload, contentEncoding } = this.#input;
    if (size > MAX_EXPRESSION_PAYLOAD_BYTES) throw payloadTooLarge();

    const isEncoded = contentEncoding !== null && contentEncoding.toLowerCase() !== "identity";
    const json = isEncoded ? await decompress(payload, contentEncoding) : payload;
    this.parsedBytes = json.length;
    return runInSteps(parseExactJson(json));
  }
}

async function decompress(payload: Uint8Array, contentEncoding: string): Promise<Uint8Array> {
  const decode =
    compressionOf(contentEncoding) === "brotli" ? promisify(brotliDecompress) : promisify(unzip);
  try {
    return await decode(payload, { maxOutputLength: MAX_EXPRESSION_PAYLOAD_BYTES });
  } catch (error) {
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw payloadTooLarge();
    throw new ExpressionError(`The payload cannot be read as ${quote(contentEncoding)}`);
  }
}

function payloadTooLarge(): ExpressionError {
  const limit = formatSize(MAX_EXPRESSION_PAYLOAD_BYTES);
  return new ExpressionError(`It reads body, and the payload is over the limit of ${limit}`);
}
