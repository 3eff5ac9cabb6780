import { bareResponse } from "../../policy/classification.ts";
import { between } from "../../policy/random.ts";
import type { Random } from "../../policy/rules.ts";
import type { Receiver, TimedResult } from "../receiver.ts";
import type { Failure, Mix, RateLimit, Trouble } from "./mix.ts";

const INSTANT_MS = 1;

/** A request meets the receiver's troubles first, then its rate limit, then its handler. */
export function mixReceiver(
  mix: Mix,
  isBad: (event: number) => boolean,
  timeoutMs: number,
  random: Random,
): Receiver {
  const { rateLimit, badEvents } = mix;
  const { status, retryAfterSeconds } = rateLimit;
  const refusal = bareResponse(status, retryAfterSeconds ? [String(retryAfterSeconds)] : []);
  const success = bareResponse(204);
  const admit = rateLimiter(rateLimit);

  return (now, event) => {
    const troubles = now >= mix.troubleStartsAt && now < mix.healthyAt ? mix.troubles : [];
    const failure = troubles
      .map((it) => failureOf(it, now - mix.troubleStartsAt, random))
      .find((it) => it !== null);
    if (failure) return fail(failure, INSTANT_MS, timeoutMs);

    const capacities = troubles.flatMap((it) => (it.kind === "low-capacity" ? [it.perSecond] : []));
    if (!admit(Math.min(rateLimit.perSecond, ...capacities), now)) {
      return { result: refusal, afterMs: INSTANT_MS };
    }

    const afterMs = Math.round(mix.latencyMs * between(0.75, 1.25, random));
    if (badEvents && isBad(event)) return fail(badEvents.failure, afterMs, timeoutMs);
    return { result: success, afterMs };
  };
}

function failureOf(trouble: Trouble, sinceMs: number, random: Random): Failure | null {
  switch (trouble.kind) {
    case "down":
      return trouble.failure;
    case "flapping": {
      const intoPeriodMs = sinceMs % (trouble.downMs + trouble.upMs);
      return intoPeriodMs < trouble.downMs ? trouble.failure : null;
    }
    case "flaky":
      return random() < trouble.share ? trouble.failure : null;
    case "low-capacity":
      return null;
  }
}

function fail(failure: Failure, afterMs: number, timeoutMs: number): TimedResult {
  if (typeof failure === "number") return { result: bareResponse(failure), afterMs };

  const durationMs = failure === "hang" ? timeoutMs : INSTANT_MS;
  const error = failure === "hang" ? "timeout" : "refused";
  return { result: { kind: "error", error, message: "", durationMs }, afterMs: durationMs };
}

/** Returns a function that says whether a request is within the rate that it is given. */
function rateLimiter({ burstSeconds }: RateLimit): (perSecond: number, now: number) => boolean {
  let tokens = Infinity;
  let filledAt = 0;

  return (perSecond, now) => {
    if (burstSeconds === null) {
      const isNewSecond = Math.floor(now / 1000) > Math.floor(filledAt / 1000);
      tokens = Math.min(perSecond, isNewSecond ? Infinity : tokens);
    } else {
      const size = Math.max(2, perSecond * burstSeconds);
      tokens = Math.min(size, tokens + ((now - filledAt) * perSecond) / 1000);
    }
    filledAt = now;

    if (tokens < 1) return false;
    tokens -= 1;
    return true;
  };
}
