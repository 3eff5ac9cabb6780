import { expect, onTestFinished, test } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { InFlightRequests } from "../../src/worker/in-flight-requests.ts";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";

/** Accepts one event as an idle worker does, and counts what it leased and the lanes it announced. */
async function acceptAs(workerId, store, { id, tenant }) {
  const event = {
    tenant,
    source: "api",
    type: "order.paid",
    payload: { bytes: Buffer.from("{}"), contentType: "application/json", contentEncoding: null },
    orderingKey: null,
    destinationId: id,
    idempotencyKey: null,
  };
  let announced = 0;
  store.onCommit(({ laneIds }) => {
    announced += laneIds.length;
  });

  const { claimed } = await store.acceptAndDispatch([[event]], {
    completions: [],
    laneIds: [],
    inFlight: new InFlightRequests(Infinity).wholeLoad(),
    cycleSize: 8,
    workerId,
    leasesAhead: new Map(),
  });
  return { leased: claimed.length, announced };
}

test("an event that must wait for another worker's request is announced to that worker", async () => {
  const gateway = await startGateway({ role: "api" });
  const { path } = await addLane(gateway, [200], { timeout: "10m", limits: { concurrency: 2 } });
  const destination = await gateway.get(path);
  const store = await openConfiguredStore(gateway.runtime.configuration, { clock: gateway.clock });
  onTestFinished(() => store.close());

  expect(await acceptAs(1, store, destination)).toEqual({ leased: 1, announced: 0 });
  expect(await acceptAs(1, store, destination)).toMatchObject({ leased: 1 });
  expect(await acceptAs(2, store, destination)).toEqual({ leased: 0, announced: 1 });
});
