import { isUtf8 } from "node:buffer";
import { MAX_BODY_BYTES_READ } from "./response-excerpt.ts";
import { ResponseHeaders } from "./response-headers.ts";

/** What the parser expects next, or how it stopped. */
type State =
  | "status"
  | "interim-headers"
  | "headers"
  | "body"
  | "chunk-size"
  | "chunk"
  | "chunk-end"
  | "trailers"
  | "complete"
  | "abandoned";

/** The limit on all that is not body: status lines, headers, chunk sizes and trailers. */
const MAX_LINE_BYTES = 64 * 1024;

const STATUS_LINE = /^\s*HTTP(?:\/([\d.]+))?[ \t]+([1-9]\d\d)(?!\d)/i;

/** White space and the bytes of a byte order mark may come before a status line. */
const START_OF_STATUS_LINE = /^[\s\xef\xbb\xbf]*(H|$)/i;

const CHUNK_SIZE = /^([\da-f]+)[ \t]*(;|$)/i;
const LINE_FEED = 10;

/**
 * Reads one HTTP/1 response, and never fails: it keeps whatever it has understood. That is safe
 * because it is strict about one thing, which is whether the connection may be used again.
 */
export class ResponseParser {
  /** From the first final status line. Nothing that comes later changes it. */
  statusCode: number | null = null;
  readonly headers = new ResponseHeaders();
  readonly body: Buffer[] = [];
  /** Whether the response reached the end that it announced, whatever came after that. */
  isComplete = false;

  #state: State = "status";
  #version = "";
  /** The start of a line whose end has not arrived, with one character for each byte. */
  #partialLine = "";
  #lineBytes = 0;
  #bodyBytes = 0;
  /** What is left of the body, or of the current chunk. */
  #remaining = 0;
  #isLengthUnknown = false;

  /** Whether there is nothing more to wait for. */
  get isOver(): boolean {
    return this.#state === "complete" || this.#state === "abandoned";
  }

  /** Whether the body gave no length, so that the end of the connection is its end. */
  get endsAtClose(): boolean {
    return this.#state === "body" && this.#remaining === Infinity;
  }

  /** Whether the response ended exactly where it said, and the receiver expects another request. */
  get allowsReuse(): boolean {
    if (this.#state !== "complete" || !this.headers.isWellFormed) return false;

    const options = this.headers.itemsOf("connection");
    if (options.includes("close")) return false;
    return this.#version === "1.1" || (this.#version === "1.0" && options.includes("keep-alive"));
  }

  push(data: Buffer): void {
    let offset = 0;
    while (offset < data.length && !this.isOver) {
      const isInBody = this.#state === "body" || this.#state === "chunk";
      offset = isInBody ? this.#readBody(data, offset) : this.#readLine(data, offset);
    }
    this.isComplete ||= this.#state === "complete";
    if (offset < data.length || this.#isLengthUnknown) this.#state = "abandoned";
  }

  /** No more will be read. A status line counts even without its line end. */
  end(): void {
    if (this.statusCode === null && !this.isOver) this.#readStatus(decode(this.#partialLine));
  }

  #readBody(data: Buffer, offset: number): number {
    const piece = data.subarray(offset, Math.min(data.length, offset + this.#remaining));
    this.body.push(piece);
    this.#bodyBytes += piece.length;
    this.#remaining -= piece.length;

    if (this.#bodyBytes > MAX_BODY_BYTES_READ) this.#state = "abandoned";
    else if (this.#remaining === 0) this.#state = this.#state === "body" ? "complete" : "chunk-end";
    return offset + piece.length;
  }

  #readLine(data: Buffer, offset: number): number {
    const lineFeed = data.indexOf(LINE_FEED, offset);
    const end = lineFeed === -1 ? data.length : lineFeed + 1;
    const isFirstPiece = this.#partialLine === "";
    const line = this.#partialLine + data.toString("latin1", offset, end);
    this.#lineBytes += end - offset;

    if (lineFeed !== -1) {
      this.#partialLine = "";
      const text = decode(line).trimEnd();
      // A line of spaces is taken as empty, but the receiver may have meant a folded header.
      if (text === "" && /[^\r\n]/.test(line)) this.headers.isWellFormed = false;
      this.#state = this.#stateAfter(text);
    } else if (isFirstPiece && this.#state === "status" && !START_OF_STATUS_LINE.test(line)) {
      this.#state = "abandoned";
    } else {
      this.#partialLine = line;
    }

    if (this.#lineBytes > MAX_LINE_BYTES) {
      this.end();
      this.#state = "abandoned";
    }
    return end;
  }

  #stateAfter(line: string): State {
    switch (this.#state) {
      case "status":
        return line === "" ? "status" : (this.#readStatus(line) ?? "abandoned");
      case "interim-headers":
        return line === "" ? "status" : (this.#readStatus(line) ?? "interim-headers");
      case "headers":
        if (line === "") return this.#startBody();
        this.headers.addLine(line);
        return "headers";
      case "chunk-size":
        return this.#startChunk(line);
      case "chunk-end":
        return line === "" ? "chunk-size" : "abandoned";
      case "trailers":
        return line === "" ? "complete" : "trailers";
      case "body":
      case "chunk":
      case "complete":
      case "abandoned":
        return this.#state;
    }
  }

  /** Null if this is no status line. */
  #readStatus(line: string): State | null {
    const [, version = "", digits] = STATUS_LINE.exec(line) ?? [];
    if (digits === undefined) return null;
    if (digits[0] === "1") return "interim-headers";

    this.statusCode = Number(digits);
    this.#version = version;
    return "headers";
  }

  #startBody(): State {
    const length = this.headers.readBodyLength(this.statusCode ?? 0);
    if (length === "chunked") return "chunk-size";

    // With no usable length, the end may never show. Only what has already arrived is kept.
    this.#isLengthUnknown = length === "unknown";
    this.#remaining = typeof length === "number" ? length : Infinity;
    return length === 0 ? "complete" : "body";
  }

  #startChunk(line: string): State {
    const size = CHUNK_SIZE.exec(line)?.[1];
    if (size === undefined) return "abandoned";

    this.#remaining = Number.parseInt(size, 16);
    return this.#remaining === 0 ? "trailers" : "chunk";
  }
}

/** Reads a line's bytes as UTF-8 if they are that, and otherwise as Latin-1. */
function decode(line: string): string {
  if (!/[\x80-\xff]/.test(line)) return line;

  const bytes = Buffer.from(line, "latin1");
  return isUtf8(bytes) ? bytes.toString() : line;
}
