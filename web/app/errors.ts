import { ApiError } from "../../src/client/index.ts";

export function isWrongState(error: unknown): boolean {
  return error instanceof ApiError && error.code === "wrong_state";
}
