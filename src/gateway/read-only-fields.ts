import { invalidRequest } from "../model/errors.ts";

/**
 * Refuses a request that tries to change a read-only field, which would otherwise seem to work. An
 * answer that is sent back is let through, because its values may only be out of date.
 */
export function assertNotChanged(
  input: { createdAt?: unknown; updatedAt?: unknown },
  field: string,
  current: string,
  remedy: string,
): void {
  const given = Reflect.get(input, field) ?? current;
  if (given !== current && !isAnswer(input)) {
    throw invalidRequest(`${field} cannot be changed here. ${remedy}`);
  }
}

export function isAnswer(input: { createdAt?: unknown; updatedAt?: unknown }): boolean {
  return (input.createdAt ?? input.updatedAt) !== undefined;
}
