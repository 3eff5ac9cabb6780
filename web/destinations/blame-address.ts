import { ApiError } from "../../src/client/index.ts";
import { invalidField } from "../../src/model/errors.ts";

/** Turns the refusal of a private address into a problem of the URL field at `path`. */
export function blameAddress(path: string[]) {
  return (error: unknown): never => {
    if (!(error instanceof ApiError) || error.code !== "forbidden_address") throw error;
    throw invalidField(path, `cannot be used: ${error.message.replace(/\.$/, "")}`);
  };
}
