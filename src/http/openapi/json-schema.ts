import { z } from "zod";
import { booleanOrText } from "../../model/fields.ts";
import { INPUT_SCHEMAS, OUTPUT_SCHEMAS } from "./schema-names.ts";
import type { JsonSchema } from "./types.ts";

/** What zod gives to `override`, for each schema that it has converted, innermost first. */
interface Converted {
  zodSchema: z.core.$ZodType;
  jsonSchema: JsonSchema;
}

const REFERENCE_PREFIX = "#/components/schemas/";

const NAMES = new Map<unknown, string>(
  Object.entries({ ...INPUT_SCHEMAS, ...OUTPUT_SCHEMAS }).map(([name, schema]) => [schema, name]),
);

export const referenceTo = (name: string): JsonSchema => ({ $ref: REFERENCE_PREFIX + name });

/** The names that a part of a document refers to directly. */
export function namesIn(part: unknown): string[] {
  const matches = JSON.stringify(part ?? null).matchAll(new RegExp(`${REFERENCE_PREFIX}\\w+`, "g"));
  return [...matches].map(([reference]) => reference.slice(REFERENCE_PREFIX.length));
}

/** Every named schema, as `components.schemas` lists it. */
export function namedSchemas(): Record<string, JsonSchema> {
  const convertAll = (schemas: Record<string, z.ZodType>, io: "input" | "output") =>
    Object.entries(schemas).map(([name, schema]) => [name, convertNamed(schema, io)]);

  return Object.fromEntries([
    ...convertAll(INPUT_SCHEMAS, "input"),
    ...convertAll(OUTPUT_SCHEMAS, "output"),
  ]);
}

function convertNamed(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io,
    unrepresentable: "any",
    override(part) {
      simplify(part);
      moveDefaultToDescription(part.jsonSchema);
      if (part.path.length > 0) referToNamed(part);
    },
  });
  return converted;
}

export function referToNamed({ zodSchema, jsonSchema }: Converted): void {
  const name = NAMES.get(zodSchema);
  if (name) replace(jsonSchema, { ...referenceTo(name), description: jsonSchema.description });
}

/** Removes what would mislead a generated client, or make it hard to read. */
export function simplify({ zodSchema, jsonSchema }: Converted): void {
  const { def } = zodSchema._zod;
  const isStrict = "catchall" in def && def.catchall !== undefined;
  // Responses may gain fields in later versions.
  if (def.type === "object" && !isStrict) delete jsonSchema.additionalProperties;
  if (jsonSchema.format?.startsWith("date")) delete jsonSchema.pattern;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;

  // A copy made by `describe` has the same options.
  if ("options" in def && def.options === booleanOrText.options) {
    replace(jsonSchema, { type: "boolean", description: jsonSchema.description });
  }
  if (jsonSchema.readOnly) jsonSchema.description = "Ignored, so that an answer can be sent back.";
  if (def.type === "nullable") simplifyNullable(jsonSchema);
}

/** Generators read a description only outside `anyOf`, and repeat a `null` that is given twice. */
function simplifyNullable(schema: JsonSchema): void {
  const [inner] = schema.anyOf ?? [];
  if (!inner) return;

  const { description, ...value } = inner;
  const choices = (value.anyOf ?? [value]).filter(({ type }) => type !== "null");
  const nullable = value.readOnly ? value : { anyOf: [...choices, { type: "null" as const }] };
  replace(schema, { ...nullable, description: schema.description ?? description });
}

/** openapi-typescript makes a field that has a `default` required, even in a request's body. */
function moveDefaultToDescription(schema: JsonSchema): void {
  if (schema.default === undefined) return;

  const sentence = `Default: \`${JSON.stringify(schema.default)}\`.`;
  schema.description = `${schema.description ?? ""} ${sentence}`.trim();
  delete schema.default;
}

/** zod keeps the object that it passes to `override`, so that object has to be changed in place. */
function replace(schema: JsonSchema, { description, ...next }: JsonSchema): void {
  for (const keyword of Object.keys(schema)) delete schema[keyword];
  Object.assign(schema, next, description && { description });
}
