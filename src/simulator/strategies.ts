import { JITTERS, type RetryRules, type Rules } from "../policy/rules.ts";

export interface Strategy {
  id: string;
  label: string;
  sender: "timers" | "lane";
  rules: Rules;
}

const FIXED_INTERVAL: Partial<RetryRules> = {
  scheduleMs: [30_000],
  jitter: "none",
  maxAttempts: 10_000,
};

/** The retry strategies to compare. All but the first use the backoff settings in `rules`. */
export function strategiesFor(rules: Rules): Strategy[] {
  const onTimers = (id: string, label: string, retry: Partial<RetryRules>): Strategy => ({
    id,
    label,
    sender: "timers",
    rules: { ...rules, retry: { ...rules.retry, ...retry } },
  });

  // Decorrelated jitter cannot follow a schedule.
  const jitters = JITTERS.filter(
    (jitter) => jitter !== "none" && !(jitter === "decorrelated" && rules.retry.scheduleMs),
  );

  return [
    onTimers("fixed", "Fixed 30s interval", FIXED_INTERVAL),
    onTimers("backoff", "Backoff, no jitter", { jitter: "none" }),
    ...jitters.map((jitter) => onTimers(jitter, `Backoff, ${jitter} jitter`, { jitter })),
    { id: "lane", label: "Reknock lane", sender: "lane", rules },
  ];
}
