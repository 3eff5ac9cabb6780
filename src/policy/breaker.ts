import type { BreakerRules } from "./rules.ts";

interface Outage {
  /** When the breaker left `closed`. Reopening keeps it. */
  since: number;
  cooldownMs: number;
  /**
   * Set once the egress proxy has failed in this outage: null while it is the proxy that fails, and
   * then the time of the receiver's first failure. Only that time counts towards `disableAfter`.
   */
  receiverDownSince?: number | null;
}

export type Breaker =
  | { state: "closed"; streak: number }
  | ({ state: "open"; until: number } & Outage)
  | ({ state: "half-open"; passed: number } & Outage);

export const CLOSED: Breaker = { state: "closed", streak: 0 };

/** The receiver answered in a way that shows it is up, even if it rejected the payload. */
export function onAlive(breaker: Breaker, rules: BreakerRules): Breaker {
  switch (breaker.state) {
    case "closed":
      return CLOSED;
    case "open":
      return breaker;
    case "half-open":
      return breaker.passed + 1 >= rules.probes
        ? CLOSED
        : { ...breaker, passed: breaker.passed + 1 };
  }
}

export function onFailure(
  breaker: Breaker,
  rules: BreakerRules,
  now: number,
  isProxyAtFault = false,
): Breaker {
  const blame = blameAfter(breaker, isProxyAtFault, now);
  switch (breaker.state) {
    case "closed":
      return breaker.streak + 1 >= rules.failures
        ? open({ since: now, cooldownMs: rules.cooldownMs, ...blame }, rules, now)
        : { state: "closed", streak: breaker.streak + 1 };
    case "open":
      return breaker;
    case "half-open":
      return open(
        { since: breaker.since, cooldownMs: breaker.cooldownMs * 2, ...blame },
        rules,
        now,
      );
  }
}

export function onTime(breaker: Breaker, now: number): Breaker {
  if (breaker.state !== "open" || now < breaker.until) return breaker;

  const { until: _, ...outage } = breaker;
  return { ...outage, state: "half-open", passed: 0 };
}

/** When the outage will have lasted long enough to disable the destination. */
export function disablesAt(breaker: Breaker, rules: BreakerRules | null): number {
  if (breaker.state === "closed" || !rules || rules.disableAfterMs === null) return Infinity;
  if (breaker.receiverDownSince === null) return Infinity;
  return (breaker.receiverDownSince ?? breaker.since) + rules.disableAfterMs;
}

function blameAfter(breaker: Breaker, isProxyAtFault: boolean, now: number) {
  if (isProxyAtFault) return { receiverDownSince: null };
  if (breaker.state === "closed" || breaker.receiverDownSince === undefined) return undefined;
  return { receiverDownSince: breaker.receiverDownSince ?? now };
}

function open(outage: Outage, rules: BreakerRules, now: number): Breaker {
  const cooldownMs = Math.min(outage.cooldownMs, Math.max(rules.maxCooldownMs, rules.cooldownMs));
  return { ...outage, state: "open", cooldownMs, until: now + cooldownMs };
}
