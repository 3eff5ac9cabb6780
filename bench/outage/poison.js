import { setTimeout as sleep } from "node:timers/promises";
import { breakerStayedClosed, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { notDelayed, timedDestination } from "../support/delays.js";
import { startGateway } from "../support/gateway.js";

const BEFORE_MS = 60_000;
const PAUSE_MS = 60_000;
const AFTER_MS = 20_000;

/** One payload in a hundred always fails. A twin with no poison gets the same traffic meanwhile. */
export async function poison(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const poisoned = await timedDestination(scope, gateway, "poisoned", (n) => n % 100 === 50);
  const twin = await timedDestination(scope, gateway, "twin");
  const measureBoth = (ms) => Promise.all([poisoned.measure(ms * size), twin.measure(ms * size)]);

  const [before, twinBefore] = await measureBoth(BEFORE_MS);
  const requestsBefore = poisoned.receiver.arrivals.length;
  await sleep(PAUSE_MS * size, null, { signal: scope.signal });
  const failuresInPause = poisoned.receiver.arrivals.length - requestsBefore;
  const [after, twinAfter] = await measureBoth(AFTER_MS);

  return [
    withDetail(
      await breakerStayedClosed(gateway, poisoned.destination),
      `${failuresInPause} failures in a row during the pause`,
    ),
    notDelayed("The others' p99", [...before, ...after], [...twinBefore, ...twinAfter]),
  ];
}
