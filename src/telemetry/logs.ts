import type { CommitEffects } from "../db/transaction.ts";
import type { Logger } from "../model/logger.ts";

const LEVELS = { succeeded: "debug", cancelled: "debug", pending: "info", dead: "warn" } as const;

export function logEffects(logger: Logger, { attempts, transitions }: CommitEffects): void {
  for (const {
    deliveryId,
    eventId,
    destinationId,
    number: attempt,
    status,
    decision,
  } of attempts) {
    logger[LEVELS[status]]({ deliveryId, eventId, destinationId, attempt, status }, decision);
  }
  for (const { destinationId, type, message } of transitions) {
    const level = type === "breaker-opened" || type === "disabled" ? "warn" : "info";
    logger[level]({ destinationId, transition: type }, message);
  }
}
