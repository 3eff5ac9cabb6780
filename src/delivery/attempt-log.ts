import type { Logger } from "../model/logger.ts";
import type { Settled } from "../store/queue/settle.ts";

const LEVELS = { succeeded: "debug", cancelled: "debug", pending: "info", dead: "warn" } as const;

export function logAttempts(logger: Logger, attempts: Settled[]): void {
  for (const { decision, ...fields } of attempts) logger[LEVELS[fields.status]](fields, decision);
}
