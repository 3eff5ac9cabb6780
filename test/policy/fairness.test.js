import { expect, test } from "vitest";
import {
  fits,
  IDLE_WORKER,
  loadOf,
  NO_LOAD,
  occupy,
  plus,
  roomFor,
  vacate,
} from "../../src/policy/fairness.ts";

const MEGABYTE = 1024 * 1024;

/** Lets lanes take turns until none can take more, as lanes that hang do. */
function hang(laneCount, payloadBytes, proven) {
  const held = Array(laneCount).fill(NO_LOAD);
  const load = loadOf(payloadBytes);
  let worker = IDLE_WORKER;

  for (let before = null; before !== worker; ) {
    before = worker;
    for (const lane of held.keys()) {
      if (!fits(load, roomFor(worker, held[lane], proven))) continue;
      worker = occupy(worker, load, proven);
      held[lane] = plus(held[lane], load);
    }
  }
  return worker;
}

test.each([1, 10, 200, 500])(
  "%i healthy lanes that hang at once leave room for another",
  (count) => {
    const worker = hang(count, 1000, true);

    expect(fits(loadOf(1000), roomFor(worker, NO_LOAD, true))).toBe(true);
  },
);

test("a thousand new lanes that hang leave half of the sockets, and room for a newcomer", () => {
  const worker = hang(1000, 1000, false);

  expect(roomFor(worker, NO_LOAD, true).sockets).toBeGreaterThanOrEqual(1024);
  expect(fits(loadOf(1000), roomFor(worker, NO_LOAD, false))).toBe(true);
});

test("any number of new or failing lanes leave a quarter of the sockets to healthy ones", () => {
  expect(roomFor(hang(5000, 1000, false), NO_LOAD, true).sockets).toBe(512);
});

test("new or failing lanes with huge payloads leave a quarter of the bytes to healthy ones", () => {
  const worker = hang(50, 25 * MEGABYTE, false);

  expect(roomFor(worker, NO_LOAD, true).bytes).toBeGreaterThanOrEqual(32 * MEGABYTE);
});

test("bytes in flight are bounded", () => {
  expect(hang(50, 25 * MEGABYTE, true).all.bytes).toBeLessThanOrEqual(128 * MEGABYTE);
});

test("a lane alone can reach the highest concurrency allowed", () => {
  expect(hang(1, 1000, true).all.sockets).toBeGreaterThanOrEqual(1000);
});

test("an idle worker has room for any payload, and is idle again after it", () => {
  const load = loadOf(200 * MEGABYTE);

  expect(fits(load, roomFor(IDLE_WORKER, NO_LOAD, false))).toBe(true);
  expect(vacate(occupy(IDLE_WORKER, load, false), load, false)).toEqual(IDLE_WORKER);
});
