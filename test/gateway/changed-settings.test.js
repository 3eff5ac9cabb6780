import { expect, test } from "vitest";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { HANG, startReceiver } from "../support/receiver.js";

const ASKS_FOR_AN_HOUR = { status: 429, headers: { "retry-after": "3600" } };

/** Changes a destination while its first request is in flight, and then answers that request. */
async function answerAfterChange(change, answer) {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [HANG, 200], { retry: SLOW, breaker: { failures: 1 } });
  const event = await gateway.send();
  const [arrival] = await lane.receiver.received();

  await gateway.patch(lane.path, change);
  arrival.answer(answer);
  return { gateway, lane, event };
}

test.each([410, 404, 500, ASKS_FOR_AN_HOUR])(
  "%j from the old URL decides nothing, and the delivery goes to the new one at once",
  async (answer) => {
    const corrected = await startReceiver();
    const { gateway, lane, event } = await answerAfterChange({ url: corrected.url }, answer);

    const delivery = await gateway.finished(event);

    expect(delivery).toMatchObject({ status: "succeeded", attemptCount: 2 });
    expect(delivery.attempts[0].decision).toMatch(/at once .* changed during this request\.$/);
    expect(corrected.arrivals).toHaveLength(1);
    expect(await lane.transitions()).toEqual([]);
    expect(await lane.health()).toMatchObject({ breaker: "closed", heldUntil: null });
  },
);

test("a success at the old URL is not sent again", async () => {
  const corrected = await startReceiver();
  const { gateway, event } = await answerAfterChange({ url: corrected.url }, 200);

  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 1 });
});

test("a 401 for old credentials does not end the delivery", async () => {
  const { gateway, event } = await answerAfterChange({ headers: { authorization: "new" } }, 401);

  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
});

test("a Retry-After is kept while the URL is the same", async () => {
  const change = { headers: { authorization: "new" } };
  const { gateway, lane, event } = await answerAfterChange(change, ASKS_FOR_AN_HOUR);

  await gateway.attempted(event);

  expect((await lane.health()).heldUntil).not.toBeNull();
});

test("a change that cannot affect the request leaves its result in force", async () => {
  const { gateway, event } = await answerAfterChange({ description: "Renamed" }, 410);

  expect(await gateway.finished(event)).toMatchObject({ status: "dead", reason: "gone" });
});
