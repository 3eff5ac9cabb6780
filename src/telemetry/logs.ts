import type { CommitEffects } from "../db/transaction.ts";
import type { Logger } from "../model/logger.ts";
import type { LogLimiter } from "./log-limiter.ts";

const FAILURES = {
  pending: { kind: "Attempts failed and will be retried", level: "info" },
  dead: { kind: "Deliveries became dead letters", level: "warn" },
} as const;

export function logEffects(logger: Logger, limiter: LogLimiter, effects: CommitEffects): void {
  for (const { deliveryId, eventId, destinationId, number, status, decision } of effects.attempts) {
    const fields = { deliveryId, eventId, destinationId, attempt: number, status };
    if (status === "succeeded" || status === "cancelled") logger.debug(fields, decision);
    else limiter.log(FAILURES[status].kind, FAILURES[status].level, fields, decision);
  }

  for (const { destinationId, type, message } of effects.transitions) {
    const level = type === "breaker-opened" || type === "disabled" ? "warn" : "info";
    logger[level]({ destinationId, transition: type }, message);
  }
}
