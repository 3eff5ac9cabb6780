const RETRY = { base: "50ms", cap: "500ms", maxAttempts: 40 };

export const OUTAGE_COOLDOWN_MS = 200;

/** Its destinations use what the release of format 1 lacks, so they are added after an upgrade. */
export const LIMITED_TENANT = { name: "limited", limits: { eventsPerSecond: 100, concurrency: 4 } };

/**
 * Each destination's settings and its receiver's script. `share` is the destination's share of the
 * traffic. A script gets the attempt's number and a seeded `random`, and returns the response to
 * send. If the response has no status, the request is left hanging.
 */
const DESTINATIONS = [
  ...[1, 2, 3, 4].map((number) => ({
    id: `healthy-${number}`,
    share: 21.5,
    concurrency: 256,
    script: () => ({ status: 200 }),
  })),
  {
    id: "flaky",
    share: 4,
    script: ({ random }) => ({ status: random() < 0.2 ? 500 : 200, afterMs: random() * 300 }),
  },
  {
    id: "rejecting",
    share: 1,
    script: ({ random }) => ({ status: random() < 0.5 ? 422 : 204 }),
  },
  {
    id: "hopeless",
    share: 0.2,
    maxAttempts: 3,
    breaker: false,
    script: () => ({ status: 500, afterMs: 50 }),
  },
  { id: "retry-after", share: 0.3, script: respondWithRetryAfter },
  {
    id: "hanging",
    share: 0.1,
    timeoutMs: 400,
    script: ({ attempt, random }) => (attempt === 1 && random() < 0.1 ? {} : { status: 200 }),
  },
  {
    id: "outage",
    share: 1.4,
    breaker: { failures: 5, probes: 1, cooldown: `${OUTAGE_COOLDOWN_MS}ms`, maxCooldown: "500ms" },
    script: ({ isDown }) => (isDown ? { status: 500, afterMs: 30 } : { status: 200 }),
  },
  { id: "narrow", share: 1, concurrency: 5, script: () => ({ status: 200, afterMs: 30 }) },
  { id: "metered", share: 1, perSecond: 50, script: () => ({ status: 200 }) },
  {
    id: "ordered",
    share: 4,
    script: ({ random }) => ({ status: random() < 0.3 ? 500 : 200, afterMs: 5 }),
  },
  { id: "paused", share: 1, startsPaused: true, script: () => ({ status: 200 }) },
  {
    id: "fan-out",
    share: 0,
    eventTypes: ["rejecting", "narrow"],
    script: () => ({ status: 200 }),
  },
  {
    id: "filtered",
    share: 1.5,
    tenant: LIMITED_TENANT,
    filter: "body.serial % 3 != 0",
    takes: (serial) => serial % 3 !== 0,
    script: () => ({ status: 200, afterMs: 10 }),
  },
  {
    id: "transformed",
    share: 1.5,
    tenant: LIMITED_TENANT,
    transform: { body: "{'serial': body.serial, 'id': body.id}" },
    bodyOf: (serial) => `{"serial":${serial},"id":1152921506151679042}`,
    script: ({ random }) => ({ status: random() < 0.2 ? 500 : 200, afterMs: 10 }),
  },
];

/** The receiver of the tenants that are erased. They have both history and a backlog by then. */
export const LEAVING = {
  id: "leaving",
  script: ({ random }) => ({ status: random() < 0.3 ? 500 : 200, afterMs: 50 }),
};

/** A 429 pauses the whole lane, so it is sent rarely. A 500 delays only that delivery. */
function respondWithRetryAfter({ attempt, random }) {
  const randomValue = random();
  if (attempt > 1 || randomValue > 0.4) return { status: 200 };
  return { status: randomValue < 0.02 ? 429 : 500, retryAfterMs: 1000 };
}

export function createDestinations(timeoutMs) {
  return DESTINATIONS.map((destination) => ({
    eventTypes: [destination.id],
    timeoutMs,
    maxAttempts: RETRY.maxAttempts,
    concurrency: 64,
    perSecond: null,
    ...destination,
  }));
}

/** Converts a destination to the settings that the API accepts. */
export function settingsOf(destination) {
  const { eventTypes, timeoutMs, maxAttempts, breaker, concurrency, perSecond } = destination;
  return {
    tenant: destination.tenant?.name,
    filter: destination.filter,
    transform: destination.transform,
    eventTypes,
    timeout: `${timeoutMs}ms`,
    retry: { ...RETRY, maxAttempts },
    breaker,
    limits: { concurrency, perSecond },
  };
}
