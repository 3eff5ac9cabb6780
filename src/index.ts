export { createGateway, type Gateway } from "./gateway/create-gateway.ts";
export type { GatewayOptions } from "./gateway/options.ts";
export type { OutboxClient, OutboxEvent } from "./gateway/outbox.ts";
export type { SourceView as Source } from "./gateway/source-draft.ts";
export { type ErrorCode, ReknockError } from "./model/errors.ts";
export type { Payload } from "./model/event.ts";
export type * from "./model/public-types.ts";
