import swagger, { type SwaggerTransform, type SwaggerTransformObject } from "@fastify/swagger";
import { createJsonSchemaTransform } from "fastify-type-provider-zod";
import { VERSION } from "../model/version.ts";
import type { Api } from "./api.ts";
import { PROBLEM_TYPE, problemSchema } from "./problems.ts";

/** Serves `/openapi.json`, built from the schemas of the routes that are registered afterwards. */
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

/** Converts zod schemas, without the constraints that would mislead a generated client. */
const toJsonSchema = createJsonSchemaTransform({
  zodToJsonConfig: {
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      const isStrict = def.type === "object" && def.catchall !== undefined;
      // Responses may gain fields in later versions.
      if (!isStrict && jsonSchema.additionalProperties === false)
        delete jsonSchema.additionalProperties;
      if (jsonSchema.format?.startsWith("date")) delete jsonSchema.pattern;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  },
});

/** Adds the error response to every route, and the security scheme to those that need a key. */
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

/** Marks optional request bodies as such. The plugin marks every body as required. */
const transformObject: SwaggerTransformObject = (given) => {
  const document = "openapiObject" in given ? given.openapiObject : given.swaggerObject;
  const operations = Object.values(document.paths ?? {}).flatMap(Object.values<Operation>);

  for (const { requestBody } of operations) {
    const choices = requestBody?.content["application/json"]?.schema.anyOf;
    if (requestBody && choices?.some(({ type }) => type === "null")) requestBody.required = false;
  }
  return document;
};
