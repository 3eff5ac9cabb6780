import { atMost, formatSeconds, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { delayOf, trackedDestination } from "./healthy-traffic.js";

const DESTINATIONS = 6;
const PHASE_MS = 2000;
const FLAPPING_MS = 20_000;
const HEALTHY_MS = 30_000;
const LATE_MS = 1000;

/** Receivers alternate between 204 and 503, each from another point of the cycle, then recover. */
export async function flapping(scope, { engine }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const offsets = Array.from({ length: DESTINATIONS }, (_, n) => (2 * PHASE_MS * n) / DESTINATIONS);
  const times = await Promise.all(
    offsets.map((offsetMs) => timeToCatchUp(scope, gateway, offsetMs)),
  );

  const check = atMost(
    "Caught up after the last refusal",
    15_000,
    Math.max(...times),
    formatSeconds,
  );
  return [withDetail(check, `the slowest of ${times.map(formatSeconds).join(", ")}`)];
}

/** From the last 503 until the last event arrives that took more than a second. */
async function timeToCatchUp(scope, gateway, offsetMs) {
  const startedAt = performance.now();
  const tenant = `flaps-${Math.round(offsetMs)}`;
  const { receiver, sendFor } = await trackedDestination(scope, gateway, tenant, ({ at }) => {
    const isDown = Math.floor((at - startedAt + offsetMs) / PHASE_MS) % 2 === 1;
    return { status: isDown && at - startedAt < FLAPPING_MS ? 503 : 204 };
  });

  const late = (await sendFor(FLAPPING_MS + HEALTHY_MS)).filter((it) => delayOf(it) > LATE_MS);
  const lastRefusal = receiver.arrivals.findLast(({ status }) => status === 503);
  return Math.max(lastRefusal.at, ...late.map(({ deliveredAt }) => deliveredAt)) - lastRefusal.at;
}
