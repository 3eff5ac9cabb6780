import { formatDuration } from "../../model/duration.ts";
import { quote } from "../../model/errors.ts";
import { asClause } from "../../model/sentences.ts";
import type { Alert } from "../../policy/alerts.ts";
import type { HealthRecord } from "../../policy/health.ts";

/** The destination that an alert is about. */
export interface Subject {
  id: string;
  tenant: string;
  description: string;
}

/** One sentence that tells a person what an alert about a destination means. */
export function summarise(
  alert: Alert,
  { id, tenant, description }: Subject,
  { streak, lastFailure }: HealthRecord,
  now: number,
): string {
  const name = description.trim() ? `${quote(description.trim())} (${id})` : quote(id);
  const destination = `Destination ${name} of tenant ${quote(tenant)}`;
  const cause = lastFailure ? `; its last failure: ${asClause(lastFailure.message)}` : "";

  switch (alert.type) {
    case "destination.failing": {
      const duration = formatDuration(now - (streak?.since ?? now));
      return `${destination} has failed every attempt for ${duration}${cause}.`;
    }
    case "destination.recovered":
      return `${destination} is taking deliveries again.`;
    case "destination.breaker-opened": {
      const times = alert.count > 1 ? ` ${alert.count} times` : "";
      return `${destination} kept failing, so its breaker opened${times}${cause}.`;
    }
    case "destination.breaker-closed":
      return `${destination} has a closed breaker again, so its deliveries are being sent.`;
    case "destination.disabled":
      return `${destination} was disabled, and its events become dead letters until it is resumed${cause}.`;
    case "destination.dead-letters": {
      const total = Object.values(alert.counts).reduce((sum, count) => sum + count, 0);
      const letters = `${total.toLocaleString("en")} new dead ${total === 1 ? "letter" : "letters"}`;
      return `${destination} has ${letters} (${Object.keys(alert.counts).join(", ")})${cause}.`;
    }
  }
}
