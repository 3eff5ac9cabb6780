// Every type that the client's methods take or return.
export type { BatchEvent } from "../model/event.ts";
export type { Caller } from "../model/principal.ts";
export type * from "../model/public-types.ts";
export type { Source } from "../model/source.ts";
