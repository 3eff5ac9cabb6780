import { STATUS_CODES } from "node:http";
import { addExamples } from "./examples.ts";
import { namedSchemas, namesIn, referenceTo } from "./json-schema.ts";
import { narrowToPortal } from "./portal.ts";
import type { Audience, Document, JsonSchema, Media, Operation } from "./types.ts";

type Schemas = Document["components"]["schemas"];

/** Adds the named schemas and the examples to the plugin's description of the routes. */
export function completeDocument(routes: Document, audience: Audience): Document {
  const document = structuredClone(routes);
  const { components } = document;
  components.schemas = namedSchemas();
  if (audience === "portal") narrowToPortal(document);

  for (const operation of Object.values(document.paths).flatMap(Object.values<Operation>)) {
    if (audience === "operator") describeScopes(operation);
    markOptionalBody(operation);
    describeResponses(operation, components.schemas);
  }
  components.schemas = schemasInUse(document);
  addExamples(document, audience);
  return document;
}

function describeScopes(operation: Operation): void {
  const scopes = operation["x-scopes"];
  if (!scopes) return;

  const keys = scopes.filter((scope) => scope !== "portal").join(" or ");
  const orToken = scopes.includes("portal") ? ", or a portal token" : "";
  const noTenant = operation["x-tenant-keys"] ? "" : " and no tenant";
  const needs = `Needs a key with the scope ${keys}${noTenant}${orToken}.`;
  operation.description = `${operation.description ?? ""} ${needs}`.trim();
}

/** The plugin marks every body as required. A route says that its body is not with `nullish`. */
function markOptionalBody({ requestBody }: Operation): void {
  const media = requestBody?.content["application/json"];
  const [body, absent] = media?.schema.anyOf ?? [];
  if (!requestBody || !media || !body || absent?.type !== "null") return;

  requestBody.required = false;
  media.schema = body;
}

function describeResponses({ responses }: Operation, schemas: Schemas): void {
  for (const [status, response] of Object.entries(responses)) {
    if (response.description === "Default Response") {
      response.description = STATUS_CODES[status] ?? status;
    }
    const media = response.content?.["application/json"];
    if (media) nameList(media, schemas);
  }
}

/** Names a list after its items: `DeliveryPage` if it has a cursor, and otherwise `CauseList`. */
function nameList(media: Media, schemas: Schemas): void {
  const [item] = namesIn(media.schema.properties?.data);
  if (!item) return;

  const name = `${item}${media.schema.properties?.nextCursor ? "Page" : "List"}`;
  schemas[name] = media.schema;
  media.schema = referenceTo(name);
}

/** The schemas that the routes refer to, directly or through other schemas, sorted by name. */
function schemasInUse({ paths, components: { schemas } }: Document): Record<string, JsonSchema> {
  const used = new Set(namesIn(paths));
  // A set's iterator also visits what is added during the loop.
  for (const name of used) {
    for (const inner of namesIn(schemas[name])) used.add(inner);
  }
  const entries = Object.entries(schemas).filter(([name]) => used.has(name));
  return Object.fromEntries(entries.sort(([a], [b]) => a.localeCompare(b)));
}
