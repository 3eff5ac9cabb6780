import type { Delivery } from "../../src/client/index.ts";
import { Badge } from "../ui/page.tsx";

export const REASONS: Record<NonNullable<Delivery["reason"]>, string> = {
  exhausted: "Ran out of attempts",
  expired: "Ran out of time",
  rejected: "Rejected by the receiver",
  gone: "The receiver is gone",
  disabled: "The destination was disabled",
  expression: "The filter or transform failed",
  blocked: "The address is forbidden",
};

export function describeCause({
  reason,
  lastStatusCode,
}: Pick<Delivery, "reason" | "lastStatusCode">): string {
  // A newer gateway may report a reason that is not listed here. Show that reason as it is.
  const words = (reason && REASONS[reason]) ?? reason;
  if (reason === "expression") return REASONS.expression;
  return `${words} (${lastStatusCode ?? "no answer"})`;
}

export function StatusBadge({ delivery: { status, attemptCount } }: { delivery: Delivery }) {
  switch (status) {
    case "succeeded":
      return <Badge tone="good">Delivered</Badge>;
    case "pending":
      return <Badge tone="warn">{attemptCount > 0 ? "Retrying" : "Pending"}</Badge>;
    case "dead":
      return <Badge tone="bad">Dead</Badge>;
    case "cancelled":
      return <Badge tone="plain">Cancelled</Badge>;
  }
}
