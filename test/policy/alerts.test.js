import fc from "fast-check";
import { expect, test } from "vitest";
import {
  addTrigger,
  NO_PENDING_ALERTS,
  nextAlertAt,
  takeDueAlerts,
} from "../../src/policy/alerts.ts";

const MINUTE = 60_000;

/** The alerts that `[time, happening, count]` steps lead to, those that were held back included. */
function alertsOf(steps) {
  const raised = [];
  let state = NO_PENDING_ALERTS;
  function look(at) {
    const next = takeDueAlerts(state, at);
    state = next.state;
    raised.push(...next.alerts.map(({ type, ...rest }) => ({ at, is: type.slice(12), ...rest })));
  }

  for (const [at, happening, count = 1] of steps) {
    while (nextAlertAt(state) < at) look(nextAlertAt(state));
    state = addTrigger(state, happening, count);
    look(at);
  }
  while (nextAlertAt(state) < Infinity) look(nextAlertAt(state));
  return raised;
}

test("the first dead letter is told at once, and the rest of the minute's together", () => {
  const steps = [
    [0, "rejected"],
    [1, "rejected", 500],
    [2, "expired", 7],
    [3, "rejected"],
    [5 * MINUTE, "gone"],
  ];

  expect(alertsOf(steps)).toEqual([
    { at: 0, is: "dead-letters", counts: { rejected: 1 } },
    { at: MINUTE, is: "dead-letters", counts: { rejected: 501, expired: 7 } },
    { at: 5 * MINUTE, is: "dead-letters", counts: { gone: 1 } },
  ]);
});

test("a breaker that flaps within a minute is folded into one more pair of alerts", () => {
  const steps = Array.from({ length: 20 }, (_, at) => [at, at % 2 ? "closed" : "opened"]);

  expect(alertsOf(steps)).toEqual([
    { at: 0, is: "breaker-opened", count: 1 },
    { at: 1, is: "breaker-closed" },
    { at: MINUTE, is: "breaker-opened", count: 9 },
    { at: MINUTE, is: "breaker-closed" },
  ]);
});

test("one kind of alert does not hold back another", () => {
  const steps = ["rejected", "opened", "disabled-destination"].map((kind, at) => [at, kind]);

  expect(alertsOf(steps)).toMatchObject([
    { at: 0, is: "dead-letters" },
    { at: 1, is: "breaker-opened" },
    { at: 2, is: "disabled" },
  ]);
});

test("whatever the timing, openings are all counted, a minute apart, and the last word is true", () => {
  const gaps = fc.array(fc.nat(2 * MINUTE), { minLength: 1, maxLength: 40 });

  fc.assert(
    fc.property(gaps, (all) => {
      let at = 0;
      const steps = all.map((gap, index) => {
        at += gap;
        return [at, index % 2 ? "closed" : "opened"];
      });
      const alerts = alertsOf(steps);
      const openings = alerts.filter(({ is }) => is === "breaker-opened");

      expect(alerts.at(-1).is).toBe(`breaker-${steps.at(-1)[1]}`);
      expect(openings.reduce((sum, { count }) => sum + count, 0)).toBe(Math.ceil(all.length / 2));
      for (const [index, later] of openings.slice(1).entries()) {
        expect(later.at - openings[index].at).toBeGreaterThanOrEqual(MINUTE);
      }
    }),
  );
});
