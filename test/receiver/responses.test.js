import { afterEach, expect, test, vi } from "vitest";
import { memoryStore, RejectedError, RetryAfterError } from "../../src/receiver/index.ts";
import { newConsumer, newGate } from "./support/consumer.js";
import { DUPLICATE, HANDLED, IN_PROGRESS } from "./support/sender.js";

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

const failingOnce = (error) => vi.fn().mockRejectedValueOnce(error);

test("acknowledges a duplicate without calling the handler", async () => {
  const { send, events } = newConsumer();

  expect([await send(), await send()]).toEqual([HANDLED, DUPLICATE]);
  expect(events).toHaveLength(1);
});

test("answers 500 when the handler throws, tells only onError why, and takes the retry", async () => {
  const error = new Error("password hunter2 was refused");
  const { send, errors } = newConsumer({ handle: failingOnce(error) });

  const answer = await send();

  expect(answer).toMatchObject({ status: 500, retryAfter: null });
  expect(answer.text).not.toContain("hunter2");
  expect(errors).toEqual([error]);
  expect(await send()).toEqual(HANDLED);
});

test("passes on a handler's wait, rounded up, without holding the lane", async () => {
  const { send, errors } = newConsumer({ handle: failingOnce(new RetryAfterError(29.1)) });

  expect(await send()).toMatchObject({ status: 500, retryAfter: "30" });
  expect(await send()).toEqual(HANDLED);
  expect(errors).toEqual([]);
});

test.each([-1, Number.NaN, Infinity, 1e30, "30s", undefined])("%s is not a wait", (seconds) => {
  expect(() => new RetryAfterError(seconds)).toThrow("number of seconds");
});

test("answers 422 with the reason for a rejected event, and lets a replay try again", async () => {
  const { send, errors } = newConsumer({ handle: failingOnce(new RejectedError("No such shop")) });

  expect(await send()).toEqual({ status: 422, text: "No such shop", retryAfter: null });
  expect(await send()).toEqual(HANDLED);
  expect(errors).toEqual([]);
});

test("rejects a body that the handler needs as JSON and that is not", async () => {
  const { send } = newConsumer({ handle: (event) => event.json() });

  expect(await send({ body: "a=1" })).toMatchObject({ status: 422, text: "The body is not JSON." });
});

test("tells a duplicate in progress to wait, for longer as the handler goes on", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  const gate = newGate();
  const { send, events } = newConsumer({ handle: gate.pass });
  const first = send();
  await gate.reached;

  expect(await send()).toEqual({ ...IN_PROGRESS, retryAfter: "5" });
  vi.advanceTimersByTime(60_000);
  expect(await send()).toEqual({ ...IN_PROGRESS, retryAfter: "60" });

  gate.open();
  expect([await first, await send()]).toEqual([HANDLED, DUPLICATE]);
  expect(events).toHaveLength(1);
});

test("two receivers on one memory store handle an event once", async () => {
  const gate = newGate();
  const store = memoryStore();
  const first = newConsumer({ store, handle: gate.pass }).send();
  await gate.reached;

  expect(await newConsumer({ store }).send()).toMatchObject(IN_PROGRESS);
  gate.open();
  expect(await first).toEqual(HANDLED);
});

test("the memory store forgets an id after seven days", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const { send } = newConsumer();
  await send();

  vi.advanceTimersByTime(7 * 86_400_000 - 1);
  expect(await send()).toEqual(DUPLICATE);
  vi.advanceTimersByTime(1);
  expect(await send()).toEqual(HANDLED);
});

test.each([
  ["there is no onError", undefined],
  ["onError fails too", () => Promise.reject(new Error("no logger"))],
])("prints a failure when %s", async (_, onError) => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  const { send } = newConsumer({ handle: failingOnce(new Error("broken")), onError });

  expect((await send()).status).toBe(500);
  expect(printed).toHaveBeenCalledExactlyOnceWith(expect.any(String), "msg_1", expect.any(Error));
});
