export { createGateway, type Gateway } from "./gateway/gateway.ts";
export type { GatewayOptions } from "./gateway/options.ts";
export { type ErrorCode, ReknockError } from "./model/errors.ts";
export type { Payload } from "./model/event.ts";
export type * from "./model/public-types.ts";
