import { serialOf } from "./payload.js";
import { retryUntilSuccess, until } from "./polling.js";

/** Much longer than any lease, backoff or cooldown. A delivery still pending by then is stuck. */
const STUCK_AFTER_MS = 60_000;
const READ_CONCURRENCY = 8;

/** Waits until nothing is pending, or until no request has arrived for `STUCK_AFTER_MS`. */
export async function drain({ api, database, arrivals, signal }) {
  const since = Date.now();
  const isQuiet = () => Date.now() - Math.max(since, arrivals.at(-1)?.at ?? 0) > STUCK_AFTER_MS;

  // Check the outbox first, because its rows become pending deliveries.
  const isDrained = async () =>
    (await retryUntilSuccess(database.countOutbox, signal)) === 0 &&
    (await api.get("/v1/deliveries?status=pending&limit=1")).data.length === 0;

  await until(async () => isQuiet() || (await isDrained()), signal, 250);
}

/** Reads every delivery from the API, with its attempts and its event's serial number. */
export async function readDeliveries({ api, traffic, arrivals, destinations }) {
  const serials = new Map();
  for (const { webhookId, serial } of arrivals) serials.set(webhookId, serial);
  for (const { id, serial } of traffic.events) serials.set(id, serial);

  const rateLimited = new Set(destinations.filter((it) => it.perSecond).map(({ id }) => id));
  const deliveries = [];

  async function addDelivery(listed) {
    const { id, eventId, destinationId, status, reason, attemptCount, lastStatusCode } = listed;
    const serial = serials.get(eventId) ?? (await readSerial(api, eventId));

    // For a delivery with one answered attempt, the list has everything but the attempt's time.
    // Only the rate limit check needs that time.
    const isListSufficient =
      attemptCount === 1 && lastStatusCode !== null && !rateLimited.has(destinationId);
    const attempts = isListSufficient
      ? [{ number: 1, statusCode: lastStatusCode, error: null }]
      : await readAttempts(api, id);
    deliveries.push({ serial, eventId, destinationId, status, reason, attemptCount, attempts });
  }

  for await (const page of pagesOfDeliveries(api)) await inParallel(page, addDelivery);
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
  return serialOf((await api.requestWithRetry("GET", `/v1/events/${eventId}/payload`)).bytes);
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
  const sharedIterator = items.values();
  const reader = async () => {
    for (const item of sharedIterator) await work(item);
  };
  return Promise.all(Array.from({ length: READ_CONCURRENCY }, reader));
}
