import type { SwaggerTransform } from "@fastify/swagger";
import { createJsonSchemaTransform } from "fastify-type-provider-zod";
import { PROBLEM_TYPE, problemSchema } from "../problems.ts";
import { referToNamed, simplify } from "./json-schema.ts";

const PROBLEM = {
  description: "A problem",
  content: { [PROBLEM_TYPE]: { schema: problemSchema } },
};

const PAYLOAD = {
  content: {
    "application/json": { schema: { description: "Any JSON." } },
    "*/*": { schema: { type: "string", format: "binary" } },
  },
};

const toJsonSchemas = createJsonSchemaTransform({
  zodToJsonConfig: {
    override(converted) {
      simplify(converted);
      referToNamed(converted);
    },
  },
});

/** Converts a route's schemas, and adds the error response and who may call it. */
export const describeRoute: SwaggerTransform = (document) => {
  const { schema: own = {}, url, route } = document;
  const response = { ...Object(own.response), default: PROBLEM };
  const { schema } = toJsonSchemas({ ...document, schema: { ...own, response } });
  if (route.config?.rawBody) schema.body = PAYLOAD;
  if (!url.startsWith("/v1/") && url !== "/metrics") return { schema, url };

  const scopes = [route.config?.scope ?? [], "admin", route.config?.portal ? "portal" : []].flat();
  const access = { "x-scopes": scopes, "x-tenant-keys": !route.config?.refusesTenantKeys };
  return { schema: { ...schema, security: [{ apiKey: [] }], ...access }, url };
};
