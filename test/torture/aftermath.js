import { persist, until } from "./patience.js";
import { serialOf } from "./payload.js";

/** Many times the longest lease, wait or cooldown: whatever is still pending by then is stuck. */
const STUCK_AFTER_MS = 60_000;
const READERS = 8;

/** Waits until the gateway has nothing left to do, or has stopped doing it. */
export async function drain({ api, database, arrivals, signal }) {
  const since = Date.now();
  const isQuiet = () => Date.now() - Math.max(since, arrivals.at(-1)?.at ?? 0) > STUCK_AFTER_MS;

  // The outbox first, since its rows turn into pending deliveries.
  const isDrained = async () =>
    (await persist(database.countOutbox, signal)) === 0 &&
    (await api.get("/v1/deliveries?status=pending&limit=1")).data.length === 0;

  await until(async () => isQuiet() || (await isDrained()), signal, 250);
}

/** Every delivery as the API tells it, with its attempts and its event's serial. */
export async function readDeliveries({ api, traffic, arrivals, destinations }) {
  const serials = new Map();
  for (const { webhookId, serial } of arrivals) serials.set(webhookId, serial);
  for (const { id, serial } of traffic.events) serials.set(id, serial);

  const metered = new Set(destinations.filter((it) => it.perSecond).map(({ id }) => id));
  const deliveries = [];

  async function complete(listed) {
    const { id, eventId, destinationId, status, reason, attemptCount, lastStatusCode } = listed;
    const serial = serials.get(eventId) ?? (await readSerial(api, eventId));

    // The list tells all of a single answered attempt except its time, which only rates need.
    const isTold = attemptCount === 1 && lastStatusCode !== null && !metered.has(destinationId);
    const attempts = isTold
      ? [{ number: 1, statusCode: lastStatusCode, error: null }]
      : await readAttempts(api, id);
    deliveries.push({ serial, eventId, destinationId, status, reason, attemptCount, attempts });
  }

  for await (const page of pagesOfDeliveries(api)) await inParallel(page, complete);
  return deliveries;
}

async function* pagesOfDeliveries(api) {
  let cursor = null;
  do {
    const page = await api.get(`/v1/deliveries?limit=1000${cursor ? `&cursor=${cursor}` : ""}`);
    yield page.data;
    cursor = page.nextCursor;
  } while (cursor);
}

async function readSerial(api, eventId) {
  return serialOf((await api.insist("GET", `/v1/events/${eventId}/payload`)).bytes);
}

async function readAttempts(api, deliveryId) {
  const { attempts } = await api.get(`/v1/deliveries/${deliveryId}`);
  return attempts.map(({ number, startedAt, durationMs, statusCode, error }) => ({
    number,
    startedAt: Date.parse(startedAt),
    durationMs,
    statusCode,
    error: error?.kind ?? null,
  }));
}

function inParallel(items, work) {
  const shared = items.values();
  const reader = async () => {
    for (const item of shared) await work(item);
  };
  return Promise.all(Array.from({ length: READERS }, reader));
}
