export type { Attempt, Delivery, DeliveryDetail } from "../model/delivery.ts";
export type { Destination, DestinationInput, DestinationPatch } from "../model/destination.ts";
export type { Event, EventInput, Receipt } from "../model/event.ts";
export type { Page } from "../model/page.ts";
export type { Replay } from "../model/replay.ts";
export type { Source, SourceInput } from "../model/source.ts";
export { type Client, createClient } from "./client.ts";
export { ApiError } from "./errors.ts";
export type { ClientOptions } from "./transport.ts";
