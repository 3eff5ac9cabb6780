import { expect, test } from "vitest";
import { CandidateRows } from "../../src/operations/dispatch/candidate-rows.ts";
import { NEW_LANE } from "../../src/policy/lane.ts";
import { chooseDeliveries } from "../../src/policy/send-order.ts";
import { afterResults } from "./lane-fixtures.js";

const NOW = 60_000;
const healthy = afterResults(NEW_LANE, 200, 0, { times: 100 });
const failing = (times, options) => afterResults(healthy, 500, 1000, { times, ...options });

const untried = (deliveryId, dueAt, eventType = "order.paid") => ({ deliveryId, dueAt, eventType });
const retry = (deliveryId, dueAt, retryRank) => ({ deliveryId, dueAt, retryRank });

function choose(lane, rows, { limit = rows.length, unreserved = limit } = {}) {
  const fresh = rows.filter((row) => !row.retryRank);
  const due = new CandidateRows(
    fresh,
    fresh.toReversed(),
    rows.filter((row) => row.retryRank),
  );
  const chosen = chooseDeliveries(lane, due, { limit, unreserved, now: NOW });
  return chosen.map(({ delivery }) => delivery.deliveryId).join(" ");
}

const BACKLOG = [untried("a", 1000), untried("b", 1000), untried("c", 5000), untried("d", 6000)];

test("a backlog goes oldest first, also after a few failures", () => {
  expect(choose(healthy, BACKLOG)).toBe("a b c d");
  expect(choose(failing(4), BACKLOG)).toBe("a b c d");
});

test("while the oldest keep failing the newest go first, until an oldest one succeeds", () => {
  const afterNewest = afterResults(failing(5), 200, 1001, { isOldest: false });

  expect(choose(afterNewest, BACKLOG)).toBe("a d c b");
  expect(choose(afterResults(failing(5), 200, 1001), BACKLOG)).toBe("a b c d");
});

test("first attempts go before retries, and retries by rank", () => {
  const rows = [untried("a", 1), untried("b", 9000), retry("tired", 2, 4), retry("young", 3, 1)];
  expect(choose(healthy, rows)).toBe("a b young tired");
});

test("every tenth request is for the delivery that has been due longest", () => {
  const fresh = Array.from({ length: 20 }, (_, index) => untried("new", 100 + index));
  const rows = [
    retry("r1", 1, 5),
    retry("r2", 2, 5),
    ...fresh.map((row, index) => ({ ...row, deliveryId: index })),
  ];
  expect(choose(healthy, rows, { limit: 12 })).toBe("r1 0 1 2 3 4 5 6 7 8 r2 9");
});

test("retries do not wait behind untried deliveries that came with failing ones", () => {
  const rows = [...BACKLOG, retry("young", 7000, 2), retry("hopeless", 7000, 5)];
  expect(choose(failing(5), rows)).toBe("a d c young b hopeless");
});

test("reserved slots are for deliveries that have only just come", () => {
  const rows = [...BACKLOG, untried("live", NOW - 10), retry("r", NOW - 10, 1)];
  expect(choose(healthy, rows, { unreserved: 1 })).toBe("a live");
});

test("a probe is the newest delivery of a type that has not failed, if it came after those that did", () => {
  const open = failing(20);
  const other = (dueAt) => untried("other", dueAt, "refund.made");

  expect(choose(open, [other(2000), untried("same", 3000)], { limit: 1 })).toBe("other");
  expect(choose(open, [other(1000), untried("same", 3000)], { limit: 1 })).toBe("same");
});
