import { between, seededRandom } from "../../policy/random.ts";
import type { Random } from "../../policy/rules.ts";

/** How a request fails: with a status, a refused connection, or no answer until the timeout. */
export type Failure = 500 | 503 | "refused" | "hang";

/** A fault of the whole receiver. It lasts from `troubleStartsAt` until `healthyAt`. */
export type Trouble =
  | { kind: "down"; failure: Failure }
  | { kind: "flapping"; failure: Failure; upMs: number; downMs: number }
  | { kind: "flaky"; failure: Failure; share: number }
  | { kind: "low-capacity"; perSecond: number };

/** Events that the receiver never takes, even when it is healthy. */
export type BadEvents =
  | { kind: "payloads"; failure: Failure; share: number }
  | { kind: "type"; failure: Failure; share: number }
  | { kind: "batch"; failure: Failure; count: number; at: number };

export interface RateLimit {
  perSecond: number;
  /** The size of its token bucket, in seconds of its rate. Null if it counts in whole seconds. */
  burstSeconds: number | null;
  status: 429 | 503;
  retryAfterSeconds: number | null;
}

/** A receiver with a mix of faults, and the traffic that it gets. Times are in milliseconds. */
export interface Mix {
  seed: number;
  eventsPerSecond: number;
  latencyMs: number;
  rateLimit: RateLimit;
  troubles: Trouble[];
  troubleStartsAt: number;
  healthyAt: number;
  badEvents: BadEvents | null;
}

const TROUBLE_STARTS_AT = 10_000;

/** First attempts fill at most this many slots, so that the default concurrency can keep up. */
const MAX_BUSY_SLOTS = 16;

/** The same seed always gives the same mix. A healthy receiver can always take its traffic. */
export function generateMix(seed: number, timeoutMs: number): Mix {
  const random = seededRandom(seed);
  const eventsPerSecond = logUniform(1, 60, random);
  const latencyMs = logUniform(
    2,
    Math.min(1000, (1000 * MAX_BUSY_SLOTS) / eventsPerSecond / 2),
    random,
  );
  const rateLimit = generateRateLimit(eventsPerSecond, random);
  const troubleMs = logUniform(2000, 120_000, random);
  const maxHangingShare = Math.min(0.3, (1000 * MAX_BUSY_SLOTS) / timeoutMs / eventsPerSecond);

  return {
    seed,
    eventsPerSecond,
    latencyMs,
    rateLimit,
    troubles: Array.from({ length: pick([0, 1, 1, 1, 2], random) }, () =>
      generateTrouble(eventsPerSecond, random),
    ),
    troubleStartsAt: TROUBLE_STARTS_AT,
    healthyAt: Math.round(TROUBLE_STARTS_AT + troubleMs),
    badEvents: random() < 0.6 ? generateBadEvents(troubleMs, maxHangingShare, random) : null,
  };
}

function generateRateLimit(eventsPerSecond: number, random: Random): RateLimit {
  const isLimited = random() < 0.6;
  return {
    perSecond: isLimited ? Math.ceil(eventsPerSecond * logUniform(2, 10, random)) : 100_000,
    burstSeconds: pick([0.1, 0.1, 1, null], random),
    status: pick([429, 503], random),
    retryAfterSeconds: pick([null, null, null, 1], random),
  };
}

function generateTrouble(eventsPerSecond: number, random: Random): Trouble {
  const failure = pick<Failure>([500, 503, 503, "refused", "hang"], random);
  const phaseMs = () => logUniform(500, 10_000, random);

  return pick<Trouble>(
    [
      { kind: "down", failure },
      { kind: "flapping", failure, upMs: phaseMs(), downMs: phaseMs() },
      { kind: "flaky", failure, share: between(0.05, 0.8, random) },
      { kind: "low-capacity", perSecond: Math.ceil(eventsPerSecond * between(0.05, 0.8, random)) },
    ],
    random,
  );
}

function generateBadEvents(troubleMs: number, maxHangingShare: number, random: Random): BadEvents {
  const failure = pick<Failure>([500, 503, "hang"], random);
  const maxShare = (max: number) => Math.min(max, failure === "hang" ? maxHangingShare : 1);
  const at = Math.round(TROUBLE_STARTS_AT + troubleMs * random());

  return pick<BadEvents>(
    [
      { kind: "payloads", failure, share: logUniform(0.02, 1, random) * maxShare(0.5) },
      { kind: "type", failure, share: between(0.1, 1, random) * maxShare(0.9) },
      { kind: "batch", failure, count: Math.round(logUniform(20, 1000, random)), at },
    ],
    random,
  );
}

function logUniform(min: number, max: number, random: Random): number {
  return Math.exp(between(Math.log(min), Math.log(max), random));
}

function pick<T>(choices: [T, ...T[]], random: Random): T {
  const index = Math.floor(random() * choices.length);
  return index === 0 ? choices[0] : (choices[index] as T);
}
