import { expect, test } from "vitest";
import { run } from "../support/program.js";

const PAGES = {
  default: [/at most 80 attempts, and none later than 24h/, /\| 14 to 80 \|.*\| 1h 4m to 23h.* \|/],
  fast: [/at most 8 attempts/, /\| 8 \| 0s to 1m \|/],
  patient: [/\| 3xx, 401, 403, 404, 408, 5xx \| Retried/, /reaches the age of 3d meanwhile/],
  "standard-webhooks": [/at most 10 attempts\./, /\| 10 \| 1d to 1d 2h \|/],
  none: [/one attempt, and no retry/, /`Retry-After` header earns no retry/],
};

test.each(Object.entries(PAGES))("the page for %s states that policy", async (preset, facts) => {
  const { stdout } = await run(["schedule", "--preset", preset, "--markdown"]);

  for (const fact of [...facts, /^# Webhook retries/, /## Verifying/, /## Duplicates/]) {
    expect(stdout).toMatch(fact);
  }
  expect(stdout).not.toMatch(/undefined|null|NaN|Infinity|false/);
});
