import type { Attempt, DeliveryAction } from "./delivery.ts";

// The words for a delivery's history, which the dashboard and the CLI share.

const ACTIONS: Record<DeliveryAction["type"], { title: string; inBulk: string }> = {
  replay: { title: "Replayed", inBulk: "in a bulk replay" },
  retry: { title: "Retry now", inBulk: "in a bulk retry" },
  cancel: { title: "Cancelled", inBulk: "in a bulk cancel" },
  discard: { title: "Discarded", inBulk: "in a bulk discard" },
  send: { title: "Sent to this destination", inBulk: "in a backfill" },
};

/** Such as "Replayed" and "By the operator, in a bulk replay." */
export function describeAction({ type, actor, scope }: DeliveryAction) {
  const { title, inBulk } = ACTIONS[type];
  const who = actor === "portal" ? "From the portal" : "By the operator";
  const how = {
    delivery: "",
    bulk: `, ${inBulk}`,
    destination:
      type === "cancel" ? ", by deleting the destination" : ", for the whole destination",
  };
  return { title, detail: `${who}${how[scope]}.` };
}

export const TRUNCATION_NOTES: Record<NonNullable<Attempt["responseTruncated"]>, string> = {
  "too-long": "The response was cut short: only the first 8 KB of its body are kept.",
  timeout: "The response was cut short: the rest did not arrive within the timeout.",
  closed: "The response was cut short: the connection closed before its end.",
  malformed: "The response was cut short: the rest was not valid HTTP.",
};

/** Attempts and actions in one list, oldest first. An action comes before the attempt it caused. */
export function inOrderOfTime(attempts: Attempt[], actions: DeliveryAction[]) {
  const timeOf = (entry: Attempt | DeliveryAction) =>
    Date.parse("at" in entry ? entry.at : entry.startedAt);
  return [...actions, ...attempts].sort((a, b) => timeOf(a) - timeOf(b));
}
