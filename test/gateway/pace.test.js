import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { startReceiver } from "../support/receiver.js";

/**
 * A lane with a slow pace. The gateway's clock then goes back, so that the pace cannot rise by itself
 * however slowly the test runs.
 */
async function slowedLane(gateway) {
  const breaker = { failures: 1, cooldown: "1m" };
  const lane = await addLane(gateway, [500, 200], { breaker, retry: SLOW });
  await gateway.attempted(await gateway.send());
  gateway.clock.advance("10m");
  await lane.breakerIs("closed");
  gateway.clock.rewind("5m");

  const report = () => gateway.get(`${lane.path}/lane`);
  expect((await report()).pace).toBe(10);
  return { ...lane, report };
}

test.each(["retry", "resume"])("`%s` resets the pace", async (action) => {
  const gateway = await startGateway();
  const lane = await slowedLane(gateway);
  await gateway.sendMany(200);

  await gateway.post(`${lane.path}/${action}`, {});

  expect((await lane.report()).pace).toBeNull();
  await gateway.drained();
});

test("the pace lapses with time alone", async () => {
  const gateway = await startGateway();
  const lane = await slowedLane(gateway);

  gateway.clock.advance("5m15s");

  expect(await lane.report()).toMatchObject({
    pace: null,
    message: "Deliveries go out as they come.",
  });
});

test("a lane says when its pace holds deliveries back", async () => {
  const gateway = await startGateway();
  const lane = await slowedLane(gateway);
  await gateway.sendMany(200);
  gateway.clock.advance("2s");

  expect((await lane.report()).message).toMatch(
    /^Deliveries have been due for .*: the pace is 10 a second/,
  );
});

test("a lane says when its rate limit holds deliveries back", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [200], { limits: { perSecond: 1 } });
  await gateway.sendMany(200);
  gateway.clock.advance("2s");

  expect((await gateway.get(`${lane.path}/lane`)).message).toMatch(
    /the rate limit is 1 a second\.$/,
  );
});

test("a hold and a cooldown from the old URL do not delay the new one", async () => {
  const gateway = await startGateway();
  const refusal = { status: 503, headers: { "retry-after": "3000" } };
  const lane = await addLane(gateway, [refusal], { breaker: { failures: 1, cooldown: "1h" } });
  await gateway.attempted(await gateway.send());
  const waiting = await gateway.send();
  const corrected = await startReceiver();

  await gateway.patch(lane.path, { url: corrected.url });

  expect(await gateway.finished(waiting)).toMatchObject({ status: "succeeded" });
  await eventually(async () => (await lane.health()).breaker === "closed");
});
