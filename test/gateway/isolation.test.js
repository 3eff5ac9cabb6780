import { expect, test } from "vitest";
import { CAPACITY } from "../../src/policy/fairness.ts";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { HANG, startReceiver } from "../support/receiver.js";

/** Destinations that never answer, and whose requests outlast the test. */
async function addHanging(gateway, count) {
  const receiver = await startReceiver([HANG]);
  const add = () => gateway.addDestination(receiver, { timeout: "10m" });
  await Promise.all(Array.from({ length: count }, add));
  return receiver;
}

async function expectHealthyToBeServed(gateway, body = "{}") {
  await addLane(gateway, [200], { tenant: "healthy" });
  for (let count = 0; count < 3; count += 1) {
    const event = await gateway.send(body, { tenant: "healthy" }, { "content-type": "text/plain" });
    expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 1 });
  }
}

test("1,000 deliveries to a destination that hangs take four sockets, and stop no other", async () => {
  const gateway = await startGateway();
  const hanging = await addHanging(gateway, 1);
  await gateway.sendMany(1000);
  await hanging.received(4);

  await expectHealthyToBeServed(gateway);

  expect(hanging.sockets).toHaveLength(4);
});

test("300 new destinations that hang share about half of the sockets, and stop no other", async () => {
  const gateway = await startGateway();
  const hanging = await addHanging(gateway, 300);
  await gateway.sendMany(4);
  await hanging.received(1000);

  await expectHealthyToBeServed(gateway);

  // About 250 of them fill that half with four requests each. The rest get their first only.
  expect(hanging.sockets.length).toBeLessThanOrEqual(CAPACITY.sockets / 2 + 50);
});

test("large payloads that hang wait for room in half of the bytes, and stop no other", async () => {
  const gateway = await startGateway();
  const hanging = await addHanging(gateway, 10);
  const size = 2 * 1024 * 1024;
  for (let count = 0; count < 4; count += 1) {
    await gateway.send(Buffer.alloc(size), {}, { "content-type": "application/octet-stream" });
  }
  await hanging.received(25);

  await expectHealthyToBeServed(gateway, "x".repeat(size / 2));

  expect(hanging.arrivals.length * size).toBeLessThanOrEqual(CAPACITY.bytes / 2);

  hanging.script = [200];
  for (const arrival of hanging.arrivals.slice()) arrival.answer(200);
  await gateway.drained();
  expect(hanging.arrivals).toHaveLength(40);
});
