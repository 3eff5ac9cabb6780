import type {
  FastifyBaseLogger,
  FastifyInstance,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from "fastify";
import type { ZodTypeProvider } from "fastify-type-provider-zod";
import { z } from "zod";
import type { AllUseCases } from "../gateway/use-cases.ts";
import { anyId } from "../model/fields.ts";
import type { Outline } from "../model/json/outline.ts";
import type { Scope } from "../model/key.ts";
import type { Caller } from "../model/principal.ts";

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
    /** The scopes that may use the route, besides `admin`. */
    scope?: Scope | Scope[];
    /** A tenant's key may not use the route. Any other handler must work through `request.gateway`. */
    refusesTenantKeys?: boolean;
    /** The body is an event's payload, so the handler gets its bytes. */
    rawBody?: boolean;
    /** The body is JSON that may be too large to build whole, so only this much of it is. */
    outline?: Outline;
    /** A portal token may use the route. Its handler must work through `request.gateway`. */
    portal?: boolean;
  }

  interface FastifyRequest {
    caller: Caller;
    /** On `performance.now()`. */
    authenticatedAt: number;
    /** The use cases, acting as the caller's principal. */
    gateway: AllUseCases;
  }
}

export const idParams = z.object({ id: anyId });
