import swagger from "@fastify/swagger";
import { z } from "zod";
import { VERSION } from "../../model/version.ts";
import type { Api } from "../api.ts";
import { describeRoute } from "./routes.ts";
import type { Audience, Document } from "./types.ts";

const querystring = z.object({ audience: z.enum(["operator", "portal"]).default("operator") });

/** Serves `/openapi.json`, built from the schemas of the routes that are registered afterwards. */
export async function describeApi(api: Api, publicUrl: string | undefined): Promise<void> {
  await api.register(swagger, {
    openapi: {
      openapi: "3.1.0",
      info: { title: "Reknock", version: VERSION, description: "A self-hosted webhook gateway." },
      // "." is the folder of the document, so it includes a proxy's path prefix.
      servers: [{ url: publicUrl ?? "." }],
      components: { securitySchemes: { apiKey: { type: "http", scheme: "bearer" } } },
    },
    // A proxy has removed the prefix already. Stripping "/in" again would break `/in/{sourceId}`.
    stripBasePath: false,
    transform: describeRoute,
  });

  const documents: Partial<Record<Audience, Document>> = {};
  api.get("/openapi.json", { schema: { hide: true, querystring } }, async ({ query }) => {
    const { completeDocument } = await import("./document.ts");
    // The plugin's type covers every version of OpenAPI, and every way to write each part.
    const routes = api.swagger() as unknown as Document;
    documents[query.audience] ??= completeDocument(routes, query.audience);
    return documents[query.audience];
  });
}
