import { z } from "zod";
import type { EventType, EventTypeFields } from "../../../model/event-type.ts";
import { eventType, jsonObject, text } from "../../../model/fields.ts";
import { extrasOf, textEntriesOf, toMetadata } from "./metadata.ts";

// Svix has a schema for each version of a type. The newest is the catalogue's `schema`, and the
// first of its `examples` is the catalogue's `example`.

const FIRST_VERSION = "1";

const schemas = z.record(z.string(), jsonObject("256KB"));

const extraFields = {
  deprecated: z.boolean().nullish(),
  groupName: z.string().nullish(),
  featureFlags: z.array(z.string()).nullish(),
};

const extras = z.object({
  ...extraFields,
  schemaVersion: z.string().optional(),
  olderSchemas: schemas.optional(),
});

export const eventTypeUpdate = z.object({
  ...extraFields,
  description: text(10_000),
  archived: z.boolean().nullish(),
  featureFlag: z.string().nullish(),
  schemas: schemas.nullish(),
});

export const eventTypeIn = eventTypeUpdate.extend({ name: eventType });

export const eventTypePatch = eventTypeUpdate.partial();

export function toSvixEventType(type: EventType) {
  const { name, description, archived, schema, createdAt, updatedAt } = type;
  const { schemaVersion = FIRST_VERSION, olderSchemas, ...kept } = extrasOf(type.metadata, extras);
  return {
    name,
    description,
    archived,
    deprecated: kept.deprecated ?? false,
    groupName: kept.groupName ?? null,
    featureFlag: kept.featureFlags?.[0] ?? null,
    featureFlags: kept.featureFlags ?? null,
    schemas: schema && { ...olderSchemas, [schemaVersion]: schema },
    createdAt,
    updatedAt,
  };
}

export function toCatalogueFields(
  input: z.output<typeof eventTypeUpdate>,
  before: EventType | null,
): EventTypeFields {
  const older = Object.entries(input.schemas ?? {}).sort(([a], [b]) =>
    a.localeCompare(b, "en", { numeric: true }),
  );
  const [version, schema] = older.pop() ?? [FIRST_VERSION, null];
  const example = exampleOf(schema);
  const isExampleKept = before && example === exampleOf(before.schema);

  return {
    description: input.description,
    archived: input.archived ?? false,
    schema,
    example: isExampleKept ? before.example : example,
    metadata: toMetadata(before?.metadata ?? {}, textEntriesOf(before?.metadata ?? {}), {
      deprecated: input.deprecated,
      groupName: input.groupName,
      featureFlags: input.featureFlags ?? (input.featureFlag ? [input.featureFlag] : null),
      schemaVersion: version === FIRST_VERSION ? null : version,
      olderSchemas: older.length > 0 ? Object.fromEntries(older) : null,
    }),
  };
}

function exampleOf(schema: EventType["schema"]): string | null {
  const example = Array.isArray(schema?.examples) ? schema.examples[0] : schema?.example;
  return example === undefined ? null : JSON.stringify(example);
}
