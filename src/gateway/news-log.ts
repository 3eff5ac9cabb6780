import type { Logger } from "../model/logger.ts";
import type { News } from "../store/news.ts";

const LEVELS = { succeeded: "debug", cancelled: "debug", pending: "info", dead: "warn" } as const;

export function logNews(logger: Logger, { attempts, transitions }: News): void {
  for (const { deliveryId, eventId, destinationId, attempt, status, decision } of attempts) {
    logger[LEVELS[status]]({ deliveryId, eventId, destinationId, attempt, status }, decision);
  }
  for (const { destinationId, type, message } of transitions) {
    const level = type === "breaker-opened" || type === "disabled" ? "warn" : "info";
    logger[level]({ destinationId, transition: type }, message);
  }
}
