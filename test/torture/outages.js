import { OUTAGE_COOLDOWN_MS } from "./destinations.js";
import { until } from "./polling.js";

const DESTINATION_ID = "outage";
const PROBES_TO_WATCH = 4;
const UPTIME_MS = 20_000;
const POLL_MS = 100;

/**
 * Takes one receiver down repeatedly, and returns the periods in which its breaker cannot have been
 * closed: from when the API showed the breaker open until the receiver came back. The receiver is
 * down from the start, and that first outage is completed even if the traffic ends earlier.
 */
export async function injectOutages({ api, receivers, traffic, signal }) {
  const receiver = receivers.get(DESTINATION_ID);
  const outages = [];

  const isClosed = async () =>
    (await api.get(`/v1/destinations/${DESTINATION_ID}`)).health.breaker === "closed";
  const isOver = () => outages.length > 0 && traffic.isComplete;
  const waitFor = (condition) => until(() => isOver() || condition(), signal, POLL_MS);

  while (!isOver()) {
    receiver.isDown = true;
    await waitFor(async () => !(await isClosed()));
    const [from, requestsBefore] = [Date.now(), receiver.requests];

    await waitFor(() => receiver.requests >= requestsBefore + PROBES_TO_WATCH);
    receiver.isDown = false;
    if (isOver()) break;

    const to = Date.now();
    outages.push({ destinationId: DESTINATION_ID, from, to, cooldownMs: OUTAGE_COOLDOWN_MS });
    await waitFor(isClosed);
    await waitFor(() => Date.now() > to + UPTIME_MS);
  }
  return outages;
}
