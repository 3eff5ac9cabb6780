import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { codeOf, messageOf } from "../../../model/errors.ts";
import { parseRetryAfter } from "../../../policy/retry-after.ts";
import { CommandError, EXIT } from "../errors.ts";

const PAGE_SIZE = 250;
const TIMEOUT_MS = 30_000;

/** A rate limit passes, so it is waited out for longer than a fault is. */
const MAX_RETRIES = { limited: 20, failed: 4 };
const FIRST_WAIT_MS = 250;
const MAX_WAIT_MS = 60_000;

const pageSchema = z.object({
  data: z.array(z.unknown()),
  done: z.boolean(),
  iterator: z.string().nullish(),
});

type Answer = { status: number; body: string; retryAfter: string | null } | { problem: string };

/** Reads from a server with Svix's API. No message quotes an answer, which may hold a secret. */
export class SvixReader {
  readonly #base: string;
  readonly #token: string;
  readonly #onWait: (reason: string) => void;

  constructor(url: string, token: string, onWait: (reason: string) => void) {
    this.#base = url.replace(/(\/api\/v1)?\/*$/, "");
    this.#token = token;
    this.#onWait = onWait;
  }

  /** The items of a list, oldest first, a page at a time. */
  async *pages(path: string, filter: Record<string, string> = {}): AsyncGenerator<unknown[]> {
    const query = new URLSearchParams({ ...filter, limit: String(PAGE_SIZE), order: "ascending" });
    for (;;) {
      const page = await this.find(`${path}?${query}`, pageSchema);
      // Only what belongs to an application can have been deleted since it was listed.
      if (!page && path.startsWith("/app/")) return;
      if (!page) throw this.#notSvix(404);

      yield page.data;
      if (page.done || !page.iterator) return;
      query.set("iterator", page.iterator);
    }
  }

  /** Null if the server has no such thing, or no such route. */
  async find<Schema extends z.ZodType>(
    path: string,
    schema: Schema,
  ): Promise<z.output<Schema> | null> {
    const { status, body } = await this.#getPatiently(path);
    if (status === 404 || status === 501) return null;
    if (status === 401 || status === 403) {
      throw new CommandError(
        `${this.#base} refused SVIX_AUTH_TOKEN (${status}). Check the token and its region. ` +
          "It must be allowed to read endpoints' secrets.",
        EXIT.unauthorized,
      );
    }

    const parsed = schema.safeParse(status === 200 ? parseJson(body) : undefined);
    if (!parsed.success) throw this.#notSvix(status);
    return parsed.data;
  }

  async #getPatiently(path: string): Promise<{ status: number; body: string }> {
    const retries = { limited: 0, failed: 0 };
    for (;;) {
      const answer = await this.#get(path);
      if ("status" in answer && !mayPass(answer.status)) return answer;

      const problem = "status" in answer ? `it answered ${answer.status}` : answer.problem;
      const kind = "status" in answer && answer.status === 429 ? "limited" : "failed";
      if (retries[kind] >= MAX_RETRIES[kind]) {
        const message = `Cannot read from ${this.#base} (${problem}). Check --from, and run this again.`;
        throw new CommandError(message, EXIT.unavailable);
      }
      this.#onWait(problem);
      await sleep(Math.min(askedWaitMs(answer) ?? FIRST_WAIT_MS * 2 ** retries[kind], MAX_WAIT_MS));
      retries[kind] += 1;
    }
  }

  async #get(path: string): Promise<Answer> {
    try {
      const response = await fetch(`${this.#base}/api/v1${path}`, {
        headers: { authorization: `Bearer ${this.#token}` },
        redirect: "manual",
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const { status, headers } = response;
      return { status, body: await response.text(), retryAfter: headers.get("retry-after") };
    } catch (error) {
      if (Object(error).name === "TimeoutError") {
        return { problem: `no answer within ${TIMEOUT_MS / 1000} s` };
      }
      const cause = Object(error).cause ?? error;
      return { problem: codeOf(cause) || messageOf(cause) };
    }
  }

  #notSvix(status: number): CommandError {
    const message = `${this.#base} answered ${status}, and not as Svix's API does. Check --from.`;
    return new CommandError(message, EXIT.unavailable);
  }
}

function mayPass(status: number): boolean {
  return status === 408 || status === 429 || (status >= 500 && status !== 501);
}

function askedWaitMs(answer: Answer): number | null {
  return "status" in answer && answer.retryAfter
    ? parseRetryAfter([answer.retryAfter], Date.now())
    : null;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
