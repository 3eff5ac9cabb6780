import { z } from "zod";
import { booleanOrText, eventType, jsonObject, readOnly, text, timestamp } from "./fields.ts";
import { pageFields } from "./page.ts";

const fields = {
  description: text(10_000),
  schema: jsonObject("256KB")
    .nullable()
    .describe("A JSON Schema. Events are not checked against it."),
  example: text(262_144).nullable().describe("A payload, as text."),
  archived: z.boolean().describe("The portal no longer offers it. Its events are still accepted."),
  metadata: jsonObject("256KB").describe("Your own data. PUT keeps it unless it is given."),
};

export const eventTypeInput = z
  .strictObject({ ...fields, name: readOnly, createdAt: readOnly, updatedAt: readOnly })
  .partial();

export const eventTypeQuery = z.strictObject({ archived: booleanOrText.optional(), ...pageFields });

export const eventTypeSchema = z.object({
  name: eventType,
  ...fields,
  createdAt: timestamp,
  updatedAt: timestamp,
});

export type EventTypeInput = z.input<typeof eventTypeInput>;
export type EventTypeQuery = z.input<typeof eventTypeQuery>;
export type EventType = z.output<typeof eventTypeSchema>;
export type EventTypeFields = Pick<EventType, keyof typeof fields>;
