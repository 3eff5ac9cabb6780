import { setTimeout as sleep } from "node:timers/promises";
import { atMost, formatMs, formatSeconds, withDetail } from "../support/checks.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { addDestinations, timedTenant } from "../support/tenants.js";
import { until } from "../support/traffic.js";

const DESTINATIONS = 2000;
const NEWCOMERS = 5;
const NEWCOMER_GAP_MS = 50;

/**
 * Times the first events of other tenants' new destinations, sent while one event fans out. That is
 * done twice, because a worker schedules new destinations apart from those that have answered.
 */
export async function fanOut(scope, { engine, size }) {
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const count = Math.ceil(DESTINATIONS * size);
  const crowd = await startReceiver(scope, () => ({ status: 204 }));
  await addDestinations(gateway, crowd, "crowd", count);

  async function measure(kind) {
    const names = Array.from({ length: NEWCOMERS }, (_, index) => `beside-${kind}-${index}`);
    const newcomers = await Promise.all(names.map((name) => timedTenant(scope, gateway, name)));
    const expected = crowd.arrivals.length + count;

    await gateway.send("{}", { tenant: "crowd" });
    const acceptedAt = performance.now();
    const delays = await Promise.all(
      newcomers.map((newcomer, index) =>
        sleep(index * NEWCOMER_GAP_MS).then(newcomer.timeOneEvent),
      ),
    );
    await until(scope, () => crowd.arrivals.length >= expected);
    await gateway.drained();

    const what = `Beside ${kind} destinations, the slowest of ${NEWCOMERS} first events`;
    return withDetail(
      atMost(what, 250, Math.max(...delays), formatMs),
      `the fan-out took ${formatSeconds(crowd.arrivals.at(-1).at - acceptedAt)}`,
    );
  }

  return [await measure("new"), await measure("healthy")];
}
