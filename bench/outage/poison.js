import { setTimeout as sleep } from "node:timers/promises";
import { breakerStayedClosed, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { checkNotDelayed, timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";

const BEFORE_MS = 60_000;
const PAUSE_MS = 60_000;
const AFTER_MS = 20_000;

/**
 * Checks that payloads which always fail (one in a hundred) do not delay the others. A control
 * destination gets the same traffic at the same time, with no failures.
 */
export async function poison(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const poisoned = await timedDestination(scope, gateway, "poisoned", (n) => n % 100 === 50);
  const control = await timedDestination(scope, gateway, "control");
  const measureBoth = (ms) =>
    Promise.all([poisoned.measure(ms * size), control.measure(ms * size)]);

  const [before, controlBefore] = await measureBoth(BEFORE_MS);
  const requestsBefore = poisoned.receiver.arrivals.length;
  await sleep(PAUSE_MS * size, null, { signal: scope.signal });
  const failuresInPause = poisoned.receiver.arrivals.length - requestsBefore;
  const [after, controlAfter] = await measureBoth(AFTER_MS);

  return [
    withDetail(
      await breakerStayedClosed(gateway, poisoned.destination),
      `${failuresInPause} failures in a row during the pause`,
    ),
    checkNotDelayed("The others' p99", [...before, ...after], [...controlBefore, ...controlAfter]),
  ];
}
