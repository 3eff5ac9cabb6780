import { invalidRequest } from "../model/errors.ts";

/**
 * Refuses a patch whose only purpose is to change a read-only field, because it would seem to work.
 * Beside other fields the value is ignored: it may come from an answer that is out of date.
 */
export function assertNotChanged(
  patch: Record<string, unknown>,
  field: "id" | "status",
  current: string,
  remedy: string,
): void {
  const { id: _id, status: _status, ...others } = patch;
  if (Object.values(others).some((value) => value !== undefined)) return;

  if (patch[field] && patch[field] !== current) {
    throw invalidRequest(`${field} cannot be changed here. ${remedy}`);
  }
}

/** The id that a `POST` asks for, not yet checked. Some clients send "" or 0 for none. */
export function requestedId({ id }: { id?: unknown }): unknown {
  if (!id) return undefined;
  return typeof id === "number" ? String(id) : id;
}
