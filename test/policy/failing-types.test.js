import { expect, test } from "vitest";
import { badTypes } from "../../src/policy/failing-types.ts";
import { NEW_LANE } from "../../src/policy/lane.ts";
import { afterResults } from "./lane-fixtures.js";

test.each(["order.paid", "another.type"])(
  "an outage opens the breaker, though its first failures are recorded with a success of %s",
  (eventType) => {
    // All the results of one dispatch cycle have the same time.
    const lastHealthy = afterResults(NEW_LANE, 200, 1000, { eventType });
    const failing = afterResults(lastHealthy, 502, 1000, { times: 10 });

    expect(badTypes(failing.failingTypes)).toEqual([]);
    expect(afterResults(failing, 502, 1020, { times: 10 }).breaker.state).toBe("open");
  },
);

test("a type is bad once it has failed five more times, each after another type succeeded", () => {
  let lane = afterResults(NEW_LANE, 500, 1000);
  for (let round = 1; round <= 5; round += 1) {
    expect(badTypes(lane.failingTypes)).toEqual([]);
    const now = 1000 + 10 * round;
    lane = afterResults(afterResults(lane, 200, now, { eventType: "another.type" }), 500, now);
  }
  expect(badTypes(lane.failingTypes)).toEqual(["order.paid"]);
});
