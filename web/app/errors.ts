import { ApiError } from "../../src/client/index.ts";

export function isNotFound(error: unknown): boolean {
  return error instanceof ApiError && error.code === "not_found";
}

export function isWrongState(error: unknown): boolean {
  return error instanceof ApiError && error.code === "wrong_state";
}
