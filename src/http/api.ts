import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import { anyId } from "../model/fields.ts";
import type { Scope } from "../model/key.ts";

/** A server whose routes take their types from their zod schemas. */
export type Api = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

declare module "fastify" {
  interface FastifyContextConfig {
    /** The scope that may use the route, besides `admin`. */
    scope?: Scope;
    /** The body is an event's payload, so the handler gets its bytes. */
    rawBody?: boolean;
  }
}

export const idParams = z.object({ id: anyId });
