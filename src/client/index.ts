export { type Client, createClient } from "./client.ts";
export { ApiError } from "./errors.ts";
export type { JobOf, WaitOptions } from "./jobs.ts";
export type { ClientOptions } from "./options.ts";
export type * from "./types.ts";
