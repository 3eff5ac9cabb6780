export { createGateway, type Gateway } from "./gateway/gateway.ts";
export type { GatewayOptions } from "./gateway/options.ts";
export type { Attempt, Delivery, DeliveryDetail } from "./model/delivery.ts";
export type { Destination, DestinationInput, DestinationPatch } from "./model/destination.ts";
export { type ErrorCode, ReknockError } from "./model/errors.ts";
export type { Event, EventInput, Receipt } from "./model/event.ts";
export type { Page } from "./model/page.ts";
export type { Replay } from "./model/replay.ts";
