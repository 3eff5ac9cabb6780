import { atMost, formatMs, withDetail } from "./checks.js";
import { startReceiver } from "./receiver.js";
import { percentile } from "./statistics.js";
import { sendSteadily, until } from "./traffic.js";

const EVENTS_PER_SECOND = 50;

/** A destination whose events are timed from their submission to their first arrival. */
export async function timedDestination(scope, gateway, tenant, isPoison = () => false) {
  const arrivedAt = new Map();
  const receiver = await startReceiver(scope, ({ at, body }) => {
    if (isPoison(Number(body))) return { status: 500 };
    if (!arrivedAt.has(Number(body))) arrivedAt.set(Number(body), at);
    return { status: 200 };
  });
  const destination = await gateway.addDestination(receiver, { tenant });
  let sent = 0;

  /** Sends live traffic for a while, and returns the delay of each event that was not poison. */
  async function measure(forMs) {
    const sentAt = new Map();
    const isOver = (tick) => tick >= (forMs * EVENTS_PER_SECOND) / 1000;
    await sendSteadily(scope, { perSecond: EVENTS_PER_SECOND, isOver }, () => {
      const number = sent++;
      if (!isPoison(number)) sentAt.set(number, performance.now());
      return gateway.send(String(number), { tenant });
    });

    await until(scope, () => [...sentAt.keys()].every((number) => arrivedAt.has(number)));
    return [...sentAt].map(([number, at]) => arrivedAt.get(number) - at);
  }
  return { destination, receiver, measure };
}

/** Passes if the p99 of `delays` is at most twice the baseline's p99, or at most 25 ms above it. */
export function checkNotDelayed(what, delays, baseline) {
  const usualMs = percentile(baseline, 0.99);
  const limitMs = Math.max(2 * usualMs, usualMs + 25);
  const check = atMost(what, limitMs, percentile(delays, 0.99), formatMs);
  return withDetail(
    { ...check, target: `${what}: within 2x or 25 ms of the p99 without` },
    `${formatMs(usualMs)} without`,
  );
}
