import type { DemoClock } from "./clock.ts";
import type { Behaviour, DemoResponse } from "./receiver.ts";

const MINUTE_MS = 60_000;
const WINDOW_MS = 5000;
const MAX_PER_WINDOW = 2;

const ACCEPTED: DemoResponse = { status: 200, body: { received: true } };

const errorResponse = (status: number, error: string): DemoResponse => ({
  status,
  body: { error },
});

export function healthy(): Behaviour {
  return () => ACCEPTED;
}

export function flaky(): Behaviour {
  return () => (Math.random() < 1 / 4 ? errorResponse(500, "deadlock detected") : ACCEPTED);
}

/** Rejects only first attempts, so that a replay succeeds as if the bug had been fixed. */
export function rejecting(): Behaviour {
  return (attempt) =>
    attempt === 1 && Math.random() < 1 / 3 ? errorResponse(422, "unknown tax code") : ACCEPTED;
}

export function rateLimited(clock: DemoClock): Behaviour {
  let windowEndsAt = 0;
  let requestCount = 0;

  return () => {
    // No limit while the history is generated: each clock step sends 30 s of traffic at once.
    if (clock.liveMs < 0) return ACCEPTED;

    if (clock.now() >= windowEndsAt) {
      windowEndsAt = clock.now() + WINDOW_MS;
      requestCount = 0;
    }
    requestCount += 1;
    if (requestCount <= MAX_PER_WINDOW) return ACCEPTED;

    const seconds = Math.ceil((windowEndsAt - clock.now()) / 1000);
    return { ...errorResponse(429, "slow down"), headers: { "retry-after": String(seconds) } };
  };
}

/** Down for the last seven minutes of the history, then for the first minute of every five. */
export function down(clock: DemoClock): Behaviour {
  return () => {
    const minute = clock.liveMs / MINUTE_MS;
    const isDown = minute < 0 ? minute > -7 : minute % 5 < 1;
    return isDown ? errorResponse(503, "no healthy upstream") : ACCEPTED;
  };
}
