import { invalidField } from "../../src/model/errors.ts";

/** Parses what was typed in a field for a JSON object. Null if it is empty. */
export function parseJsonField(name: string, text: string): Record<string, unknown> | null {
  if (text.trim() === "") return null;
  try {
    if (text.trim().startsWith("{")) return JSON.parse(text);
  } catch {
    // Refused below, like JSON that is no object.
  }
  throw invalidField([name], 'must be a JSON object, such as {"name": "value"}');
}

export function formatJson(value: unknown): string {
  return JSON.stringify(value, null, 2);
}
