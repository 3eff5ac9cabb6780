import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";

test("a destination publishes the policy that its deliveries follow", async () => {
  const gateway = await startGateway({ destinationDefaults: { timeout: "7s" } });
  const retry = { schedule: ["10m", "2h"], jitter: "none", alsoRetry: [404] };
  const lane = await addLane(gateway, [404], { retry, breaker: false, limits: { perSecond: 5 } });

  const policy = await gateway.get(`${lane.path}/retry-policy`);
  const page = await gateway.request("GET", `${lane.path}/retry-policy?format=markdown`);
  const { nextAttemptAt, createdAt } = await gateway.attempted(await gateway.send());

  expect(policy).toMatchObject({ timeout: "7s", retryAfter: { holdsDestinationOn: [429, 503] } });
  expect(policy.attempts.map(({ latestMs }) => latestMs / 60_000)).toEqual([0, 10, 130]);
  expect(policy.statuses).toContainEqual({ from: 404, to: 404, verdict: "retried" });
  expect(Math.floor((Date.parse(nextAttemptAt) - Date.parse(createdAt)) / 60_000)).toBe(10);

  expect(page.headers.get("content-type")).toBe("text/markdown; charset=utf-8");
  for (const text of [
    "timeout of 7s",
    "| 3xx, 404, 408, 5xx | Retried.",
    "There are at most 3 attempts. A webhook",
    "| 3 | 2h | 2h 10m | 2h 10m |",
    "There is no circuit breaker",
    "nor over 5 a second",
  ]) {
    expect(page.bytes.toString()).toContain(text);
  }
});
