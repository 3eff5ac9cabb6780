import { maxHeaderSize, STATUS_CODES } from "node:http";
import type { Socket } from "node:net";
import type { FastifyReply, FastifyRequest } from "fastify";
import { z } from "zod";
import { codeOf, invalidRequest, quote, ReknockError, STATUS_OF_CODE } from "../model/errors.ts";
import { PORTAL_TOKEN_PREFIX } from "../model/portal-token.ts";
import { formatSize } from "../model/size.ts";
import { inTenantWords } from "../model/tenant-wording.ts";

export const PROBLEM_TYPE = "application/problem+json";

export const problemSchema = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  code: z.string().describe("Stable, for programs."),
  detail: z.string().describe("The cause and the remedy, for people."),
  errors: z
    .array(z.object({ path: z.array(z.union([z.string(), z.int()])), message: z.string() }))
    .optional()
    .describe("The wrong fields. Each message completes a sentence that starts with a label."),
});

/** Answers any error as an RFC 9457 problem. */
export function sendProblem(thrown: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const error = prepareRefusal(thrown, request, reply);
  const status = STATUS_OF_CODE[error.code];
  reply.status(status).type(PROBLEM_TYPE).send(problemText(status, error));
}

/** Logs a fault and sets the answer's headers. Returns the error as this caller may read it. */
export function prepareRefusal(
  thrown: unknown,
  request: FastifyRequest,
  reply: FastifyReply,
): ReknockError {
  const error = thrown instanceof ReknockError ? thrown : translate(thrown);
  const status = STATUS_OF_CODE[error.code];

  if (status === 500) request.log.error({ err: thrown }, "A request failed unexpectedly");
  if (status === 503) reply.header("retry-after", error.code === "store_full" ? 30 : 1);
  if (error.retryAfterMs) reply.header("retry-after", Math.ceil(error.retryAfterMs / 1000));
  if (status === 408) reply.header("connection", "close");
  if (status === 401 && !reply.hasHeader("www-authenticate"))
    reply.header("www-authenticate", "Bearer");
  // Keep the connection open. A client that is still uploading would otherwise miss this answer.
  if (status === 413) reply.removeHeader("connection");
  return isFromPortal(request) ? forTenant(error) : error;
}

export function noSuchRoute({ method, url }: FastifyRequest): never {
  const route = quote(`${method} ${url.split("?")[0]}`);
  throw new ReknockError("not_found", `There is no route ${route}. /openapi.json lists them.`);
}

export function notOnWorker(): never {
  throw new ReknockError(
    "not_found",
    "A worker serves only /healthz, /readyz and /metrics. Ask a process whose --role is api or all.",
  );
}

/** Answers a request that failed before it could be routed. */
export function sendParserProblem(thrown: Error, socket: Socket): void {
  if (!socket.writable) return void socket.destroy();

  const [status, error] = parserProblem(thrown);
  const body = problemText(status, error);
  socket.write(
    `HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nContent-Type: ${PROBLEM_TYPE}\r\n` +
      `Content-Length: ${Buffer.byteLength(body)}\r\nConnection: close\r\n\r\n${body}`,
  );
  socket.destroySoon();
}

function parserProblem(thrown: Error): [number, ReknockError] {
  switch (codeOf(thrown)) {
    case "HPE_HEADER_OVERFLOW": {
      const message = `The URL and headers exceed the limit of ${formatSize(maxHeaderSize)}. Send fewer.`;
      return [431, new ReknockError("too_large", message)];
    }
    case "ERR_HTTP_REQUEST_TIMEOUT":
      return [408, new ReknockError("too_slow", "The request took too long. Send it again.")];
    default:
      return [
        400,
        invalidRequest("This is not valid HTTP/1.1. Check the URL's scheme and its escaping."),
      ];
  }
}

/** Read from the header, because a failing database also keeps the caller from being identified. */
function isFromPortal({ headers }: FastifyRequest): boolean {
  return headers.authorization?.split(/ +/)[1]?.startsWith(PORTAL_TOKEN_PREFIX) ?? false;
}

/** The cause of the gateway's own failure, such as a full disk, is for its operator alone. */
function forTenant({ code, message, fieldErrors }: ReknockError): ReknockError {
  if (STATUS_OF_CODE[code] < 500) {
    return new ReknockError(code, inTenantWords(message), { fieldErrors });
  }
  return new ReknockError(code, "The service cannot do this just now. Try again in a moment.");
}

function translate(thrown: unknown): ReknockError {
  switch (codeOf(thrown)) {
    case "FST_ERR_CTP_INVALID_MEDIA_TYPE":
      return invalidRequest("Content-Type is not a media type. Send one such as application/json.");
    case "FST_ERR_BAD_URL":
      return invalidRequest("The URL has a broken percent escape. Write a literal % as %25.");
    default:
      return new ReknockError(
        "internal",
        "The gateway failed unexpectedly. Its log has the cause.",
      );
  }
}

function problemText(status: number, error: ReknockError): string {
  const { code, message: detail, fieldErrors: errors } = error;
  const title = STATUS_CODES[status];
  return JSON.stringify({ type: "about:blank", title, status, code, detail, errors });
}
