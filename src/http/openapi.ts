import swagger, { type SwaggerTransform, type SwaggerTransformObject } from "@fastify/swagger";
import { createJsonSchemaTransform } from "fastify-type-provider-zod";
import { VERSION } from "../model/version.ts";
import type { Api } from "./api.ts";
import { PROBLEM_TYPE, problemSchema } from "./problems.ts";

/** Serves a description of the routes that are added after it, from their own schemas. */
export async function describeApi(api: Api, publicUrl: string | undefined): Promise<void> {
  await api.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Reknock", version: VERSION, description: "A self-hosted webhook gateway." },
      servers: [{ url: publicUrl ?? "/" }],
      components: { securitySchemes: { apiKey: { type: "http", scheme: "bearer" } } },
    },
    transform,
    transformObject,
  });

  api.get("/openapi.json", { schema: { hide: true } }, async () => api.swagger());
}

/** Leaves out what zod says that would only mislead a generated client. */
const toJsonSchema = createJsonSchemaTransform({
  zodToJsonConfig: {
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      const isStrict = def.type === "object" && def.catchall !== undefined;
      // An answer may gain fields.
      if (!isStrict && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
      if (jsonSchema.format?.startsWith("date")) delete jsonSchema.pattern;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  },
});

/** Adds what all routes share: the problem that any error is, and the key that `/v1` needs. */
const transform: SwaggerTransform = (document) => {
  const { schema: own = {}, url, route } = document;
  const problem = {
    description: "A problem",
    content: { [PROBLEM_TYPE]: { schema: problemSchema } },
  };
  const response = { ...Object(own.response), default: problem };
  const { schema } = toJsonSchema({ ...document, schema: { ...own, response } });

  if (url.startsWith("/v1/") || url === "/metrics") {
    const scopes = [route.config?.scope ?? [], "admin"].flat().join(" or ");
    schema.security = [{ apiKey: [] }];
    const needs = `Needs a key with the scope ${scopes}${route.config?.portal ? ", or a portal token" : ""}.`;
    schema.description = `${schema.description ?? ""} ${needs}`.trim();
  }
  if (route.config?.rawBody) {
    schema.body = { content: { "*/*": { schema: { type: "string", format: "binary" } } } };
  }
  return { schema, url };
};

interface Operation {
  requestBody?: {
    required: boolean;
    content: Record<string, { schema: { anyOf?: { type?: string }[] } }>;
  };
}

/** The plugin calls every body required, even one whose schema allows none. */
const transformObject: SwaggerTransformObject = (given) => {
  const document = "openapiObject" in given ? given.openapiObject : given.swaggerObject;
  const operations = Object.values(document.paths ?? {}).flatMap(Object.values<Operation>);

  for (const { requestBody } of operations) {
    const choices = requestBody?.content["application/json"]?.schema.anyOf;
    if (requestBody && choices?.some(({ type }) => type === "null")) requestBody.required = false;
  }
  return document;
};
