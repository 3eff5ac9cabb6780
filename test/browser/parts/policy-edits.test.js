import { expect, test } from "vitest";
import { preview, toPatch } from "../../../web/policy/edits.ts";
import { startGateway } from "../../support/gateway.js";

const url = "http://127.0.0.1:9/hooks";

const OWN = [
  {},
  { retry: { base: "9s", maxAttempts: 3 } },
  { retry: { preset: "fast", cap: "5s" }, limits: { perSecond: null } },
  { retry: { schedule: ["1s", "2s"], maxAttempts: 3 }, breaker: false },
];

const EDITS = [
  { texts: { "retry.cap": "5m", timeout: "3s" } },
  { texts: { "retry.preset": "patient" } },
  { texts: { "retry.preset": "standard-webhooks", "retry.base": "9s" } },
  { texts: { "retry.preset": "", "retry.cap": "", "limits.perSecond": "" } },
  { texts: { "retry.schedule": "1s, 2s, 3s, 4s, 5s" } },
  { texts: { "retry.schedule": "", "retry.alsoRetry": "none" }, hasBreaker: true },
  { texts: { "retry.maxAge": "Never", "breaker.disableAfter": "never" } },
  { texts: { "limits.perSecond": "2.5", "breaker.probes": "3" }, hasBreaker: false },
];

test.for([
  {},
  { retry: { preset: "patient", maxAttempts: 4 }, breaker: false, limits: { perSecond: 7 } },
])("a preview is what saving gives, with the defaults %j", async (destinationDefaults) => {
  const gateway = await startGateway({ role: "api", destinationDefaults });

  for (const [own, edits] of OWN.flatMap((one) => EDITS.map((other) => [one, other]))) {
    const path = `/v1/destinations/${(await gateway.addDestination({ url }, own)).id}`;
    const layers = await gateway.get(`${path}/settings`);

    const { timeout, retry, breaker, limits } = await gateway.patch(path, toPatch(layers, edits));

    const saved = { timeout, retry, breaker, limits };
    expect(preview(layers, edits).settings, JSON.stringify([own, edits])).toEqual(saved);
  }
});

const UNSET = { own: {}, defaults: {} };

test.for([
  [{ "retry.maxAttempts": "80" }, { retry: { maxAttempts: 80 } }],
  [{ "retry.schedule": "5s, 1m 30s," }, { retry: { schedule: ["5s", "1m 30s"] } }],
  [{ "retry.alsoRetry": "404, 4XX" }, { retry: { alsoRetry: [404, "4xx"] } }],
  [{ "limits.perSecond": "Unlimited" }, { limits: { perSecond: "unlimited" } }],
])("%j is saved as %j", ([texts, patch]) => {
  expect(toPatch(UNSET, { texts })).toEqual(patch);
});

test.for([
  ["retry.maxAttempts", "1,000", "Most attempts must be a number."],
  ["retry.maxAttempts", "2.5", "Most attempts must be a whole number."],
  ["retry.factor", "0", "Factor must be at least 1."],
  ["retry.schedule", "5s 5m", 'Fixed waits: "5s 5m" is several waits. Put commas between them.'],
  ["retry.schedule", "5s, 10", /^Fixed waits: "10" must be a duration with a unit/],
  ["retry.alsoRetry", "404, 500", /^Also retry: "500" must be a 4xx status/],
  ["breaker.disableAfter", "soon", /^Disable after must be a duration .* or "never"\.$/],
  ["breaker.probes", "101", "Probes that close it must be at most 100."],
  ["limits.perSecond", "0", "Rate limit must be at least 0.001."],
])("%s refuses %j by its label", ([path, text, problem]) => {
  expect(preview(UNSET, { texts: { [path]: text } }).problems[path]).toMatch(problem);
});
