export interface Header {
  /** In lower case. */
  name: string;
  value: string;
}

/** How the end of a response's body is found: after so many bytes, or in one of these ways. */
export type BodyLength = number | "chunked" | "until-close" | "unknown";

/** Past this many, only the headers that the gateway acts on are kept. */
const MAX_HEADERS = 200;
const ACTED_ON = /^(content-length|transfer-encoding|connection|keep-alive|retry-after)$/;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;

export function isHeaderName(text: string): boolean {
  return TOKEN.test(text);
}

/** The headers of a response. A line that breaks the rules is repaired or skipped. */
export class ResponseHeaders {
  readonly list: Header[] = [];
  /** False if the receiver, or a proxy before it, might see the response end at another byte. */
  isWellFormed = true;
  /** The header that a folded line continues. */
  #last: Header | null = null;

  addLine(line: string): void {
    if (line[0] === " " || line[0] === "\t") {
      this.isWellFormed = false;
      if (this.#last) this.#last.value = `${this.#last.value} ${line.trimStart()}`;
      return;
    }

    const colon = line.indexOf(":");
    const name = line.slice(0, Math.max(colon, 0)).trimEnd().toLowerCase();
    const isNamed = isHeaderName(name);
    if (!isNamed || name.length !== colon) this.isWellFormed = false;

    const isKept = isNamed && (this.list.length < MAX_HEADERS || ACTED_ON.test(name));
    this.#last = isKept ? { name, value: line.slice(colon + 1).trimStart() } : null;
    if (this.#last) this.list.push(this.#last);
  }

  valuesOf(name: string): string[] {
    return this.list.filter((header) => header.name === name).map(({ value }) => value);
  }

  /** The items of a header that is a list, in lower case. */
  itemsOf(name: string): string[] {
    const values = this.valuesOf(name);
    if (values.length === 0) return values;

    const items = values.join().toLowerCase().split(",");
    return items.map((item) => item.trim());
  }

  /** Headers that contradict each other, or the status, also clear `isWellFormed`. */
  readBodyLength(statusCode: number): BodyLength {
    const codings = this.itemsOf("transfer-encoding");
    const lengths = this.itemsOf("content-length");
    if (codings.length > 0 && (codings.join() !== "chunked" || lengths.length > 0)) {
      this.isWellFormed = false;
    }

    const declared = codings.includes("chunked") ? "chunked" : agreedLength(lengths);
    if (statusCode !== 204 && statusCode !== 304) return declared;

    if (declared !== 0 && declared !== "until-close") this.isWellFormed = false;
    return 0;
  }
}

function agreedLength(lengths: string[]): BodyLength {
  const [first] = lengths;
  if (first === undefined) return "until-close";

  const isAgreed = /^\d+$/.test(first) && lengths.every((length) => length === first);
  return isAgreed ? Number(first) : "unknown";
}
