import type { FastifyReply, FastifyRequest } from "fastify";
import { type ErrorCode, type ReknockError, STATUS_OF_CODE } from "../../model/errors.ts";
import { prepareRefusal } from "../problems.ts";

/** Svix's codes, where they are not Reknock's. */
const CODES: Partial<Record<ErrorCode, string>> = {
  unauthorized: "authentication_failed",
  forbidden: "insufficient_access",
  wrong_state: "conflict",
  idempotency_mismatch: "conflict",
};

/** Svix's names for the fields that a use case may refuse. */
const FIELDS: Record<string, string> = { alias: "uid", displayName: "name", body: "payload" };

const PARTS: Record<string, string> = { querystring: "query", params: "path" };

/** Answers any error as Svix does: 422 with a list for bad input, and otherwise a code and a text. */
export function sendSvixError(thrown: unknown, request: FastifyRequest, reply: FastifyReply): void {
  const error = prepareRefusal(thrown, request, reply);
  const status = error.code === "idempotency_mismatch" ? 409 : STATUS_OF_CODE[error.code];

  if (status === 400) {
    const part = PARTS[Object(thrown).validationContext] ?? "body";
    reply.status(422).send({ detail: validationItemsOf(error, request.method === "GET", part) });
  } else {
    reply.status(status).send({ code: CODES[error.code] ?? error.code, detail: error.message });
  }
}

function validationItemsOf(error: ReknockError, isRead: boolean, part: string) {
  const { fieldErrors = [{ path: [], message: error.message }] } = error;
  return fieldErrors.map(({ path, message }) => {
    const names = path.map((name, depth) => (depth === 0 && FIELDS[name]) || String(name));
    return {
      loc: [isRead && part === "body" ? "query" : part, ...names],
      msg: names.length > 0 ? `${names.join(".")} ${message}.` : message,
      type: "value_error",
    };
  });
}
