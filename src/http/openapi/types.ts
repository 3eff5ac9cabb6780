import type { z } from "zod";

/** Who a document is for. A portal's has only what a portal token may call. */
export type Audience = "operator" | "portal";

export type JsonSchema = z.core.JSONSchema.BaseSchema;

/** The parts of an OpenAPI document that this folder and the reference page work with. */
export interface Document {
  paths: Record<string, Record<string, Operation>>;
  components: { schemas: Record<string, JsonSchema> };
}

export interface Operation {
  operationId: string;
  description?: string;
  parameters?: Parameter[];
  requestBody?: { required: boolean; content: Record<string, Media> };
  responses: Record<string, { description: string; content?: Record<string, Media> }>;
  /** Who may call it. Absent if it needs no key. */
  "x-scopes"?: string[];
  /** Whether a key that has a tenant may call it. */
  "x-tenant-keys"?: boolean;
}

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  description?: string;
  example?: unknown;
  "x-example-from"?: IdLookup;
}

export interface Media {
  schema: JsonSchema;
  examples?: Record<string, { value: unknown }>;
}

/** How to find a real id for an example: it is that of the first item in `list` to match `where`. */
export interface IdLookup {
  list: string;
  where?: object;
}
