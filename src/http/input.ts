import { isUtf8 } from "node:buffer";
import type { FastifyRequest, FastifySchemaCompiler } from "fastify";
import { z } from "zod";
import { messageOf, printable, ReknockError } from "../model/errors.ts";
import { freeBytes } from "../model/free-bytes.ts";
import { type Outline, parseOutline } from "../model/json/outline.ts";
import { payloadTooLarge } from "../model/new-event.ts";
import { formatSize, MEGABYTE } from "../model/size.ts";
import { runInSteps } from "../model/steps.ts";
import { DEFAULT_TENANT } from "../model/topics.ts";
import { parse } from "../model/validation.ts";
import type { Api } from "./api.ts";
import { readBody } from "./body.ts";
import { UploadLimiter } from "./upload-limiter.ts";

const NOTHING = z.strictObject({});

const decoder = new TextDecoder();

const FIRST_TENANT = /"tenant"\s*:\s*"([^"]{1,200})"/;

/** Parses request bodies, and rejects a query or a body that the route's schema does not expect. */
export function readInput(api: Api): void {
  const uploads = new UploadLimiter();
  api.addHook("preParsing", (request, reply, payload, done) => {
    uploads.track(request.raw, reply.raw, (firstChunk) => tenantOfUpload(request, firstChunk));
    done(null, payload);
  });

  // A handler has finished with the body when it answers, but not when its client disconnects.
  const largeBodies = new WeakMap<FastifyRequest, Buffer>();
  api.addHook("onSend", (request, _reply, payload, done) => {
    const body = largeBodies.get(request);
    if (body) freeBytes(body);
    done(null, payload);
  });

  api.removeAllContentTypeParsers();
  // Parse any content type as JSON, so that a bare `curl -d` works. Cross-site form posts are no
  // risk, because they cannot carry a bearer key.
  api.addContentTypeParser("*", async (request: FastifyRequest) => {
    const { bodyLimit, config } = request.routeOptions;
    const tooLarge = () =>
      config.rawBody ? payloadTooLarge("The payload", bodyLimit) : bodyTooLarge(bodyLimit);
    const bytes = await readBody(request.raw, { bytes: bodyLimit, tooLarge });
    if (bytes.length > MEGABYTE) largeBodies.set(request, bytes);
    return config.rawBody ? bytes : parseJson(bytes, config.outline);
  });

  api.addHook("preValidation", async ({ routeOptions: { schema, config }, query, body, is404 }) => {
    if (is404) return;
    if (!schema?.querystring) parse(NOTHING, query, { noun: "query parameter" });
    if (!schema?.body && !config.rawBody) parse(NOTHING, body ?? {});
  });
}

export const validatorCompiler: FastifySchemaCompiler<z.ZodType> = ({ schema, httpPart }) => {
  // Header schemas only feed the OpenAPI document. Each handler checks the headers that it uses.
  if (httpPart === "headers") return () => true;

  const noun = httpPart === "querystring" ? "query parameter" : "field";
  return (input) => {
    try {
      return { value: parse(schema, input, { noun }) };
    } catch (error) {
      if (error instanceof ReknockError) return { error };
      throw error;
    }
  };
};

/**
 * Whose share of memory a body takes while it arrives. A batch names its tenant only in the body,
 * so that one is a guess, which can change no more than the order in which bodies are read.
 */
function tenantOfUpload(
  { caller, query, params, routeOptions }: FastifyRequest,
  firstChunk: Buffer,
): string {
  const named = routeOptions.config.rawBody
    ? Object(query).tenant
    : FIRST_TENANT.exec(firstChunk.toString())?.[1];
  return caller.tenant ?? String(Object(params).app ?? named ?? DEFAULT_TENANT);
}

async function parseJson(bytes: Buffer, outline: Outline | undefined): Promise<unknown> {
  if (bytes.length === 0) return undefined;

  try {
    if (!isUtf8(bytes)) throw new SyntaxError("some of its bytes are in another encoding");
    if (outline) return await runInSteps(parseOutline(bytes, outline));
    return JSON.parse(decoder.decode(bytes));
  } catch (error) {
    throw new ReknockError(
      "invalid_request",
      `The body is not valid JSON in UTF-8 (${printable(messageOf(error))}). ` +
        "Check its quotes, commas and encoding.",
    );
  }
}

function bodyTooLarge(limit: number): ReknockError {
  const message = `The body is larger than the limit of ${formatSize(limit)}. Send less at once.`;
  return new ReknockError("too_large", message);
}
