import TinyQueue from "tinyqueue";
import { expect, test } from "vitest";
import { backoff } from "../../src/policy/backoff.ts";
import { seededRandom } from "../../src/policy/random.ts";

// The model of aws-samples/aws-arch-backoff-simulator: each client must update one row once. It
// reads the version and then writes; a stale write fails, and the client backs off and rereads.

const CLIENTS = 100;
const TRIALS = 20;

function countWrites(rules, random) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const leg = () => Math.abs(10 + 2 * normal());

  const arrivals = new TinyQueue([], (a, b) => a.at - b.at);
  for (let client = 0; client < CLIENTS; client++) {
    arrivals.push({ at: leg(), read: null, failures: 0, waitMs: 0 });
  }

  let version = 0;
  let writes = 0;
  for (let client = arrivals.pop(); client; client = arrivals.pop()) {
    const at = client.at + leg() + leg();
    if (client.read === null) {
      arrivals.push({ ...client, at, read: version });
      continue;
    }

    writes++;
    if (client.read === version) {
      version++;
    } else {
      // That model counts failures from 1.
      const failures = client.failures + 1;
      const waitMs = backoff(rules, failures, client.waitMs, random);
      arrivals.push({ at: at + waitMs, read: null, failures, waitMs });
    }
  }
  return writes;
}

test.each([
  { name: "no backoff", jitter: "none", baseMs: 0, published: 2424 },
  { name: "plain backoff", jitter: "none", baseMs: 5, published: 1857 },
  { name: "equal jitter", jitter: "equal", baseMs: 5, published: 812 },
  { name: "full jitter", jitter: "full", baseMs: 5, published: 796 },
  { name: "decorrelated jitter", jitter: "decorrelated", baseMs: 5, published: 1000 },
])("$name makes the published number of calls, within 5%", ({ jitter, baseMs, published }) => {
  const rules = { baseMs, factor: 2, capMs: 2000, scheduleMs: null, jitter };
  const random = seededRandom(1);

  let total = 0;
  for (let trial = 0; trial < TRIALS; trial++) total += countWrites(rules, random);

  expect(Math.abs(total / TRIALS / published - 1)).toBeLessThan(0.05);
});
