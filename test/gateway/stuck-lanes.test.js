import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { breakInserts, connectTo } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";

function readinessBecomes(gateway, status) {
  return eventually(async () => (await gateway.request("GET", "/readyz")).status === status);
}

test("a lane whose results cannot be recorded makes the worker unready until they can", async () => {
  const gateway = await startGateway();
  await addLane(gateway, [202]);
  const repair = await breakInserts(gateway.database, "attempts", "new.status_code = 202");

  const event = await gateway.send();
  await readinessBecomes(gateway, 503);
  await waitForDispatch(gateway);
  expect((await gateway.request("GET", "/readyz")).status).toBe(503);

  await repair();
  await readinessBecomes(gateway, 200);
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 1 });
});

test("a lane that cannot be read makes the worker unready, and stops no other", async () => {
  const gateway = await startGateway();
  await addLane(gateway, [200]);
  const query = await connectTo(gateway.database);
  const [{ state }] = await query("select state from reknock.destination_lanes");
  await query("update reknock.destination_lanes set state = 'damaged'");

  const event = await gateway.send();
  await readinessBecomes(gateway, 503);
  await waitForDispatch(gateway);

  await query("update reknock.destination_lanes set state = $1 where state = 'damaged'", [state]);
  await readinessBecomes(gateway, 200);
  expect((await gateway.finished(event)).status).toBe("succeeded");
});

test("a lane that cannot be swept makes the worker unready until it can", async () => {
  const gateway = await startGateway();
  await addLane(gateway, [500], { retry: { ...SLOW, maxAge: "1h" } });
  const event = await gateway.send();
  await gateway.attempted(event);
  const repair = await breakInserts(gateway.database, "alert_triggers");

  gateway.clock.advance("2h");
  await readinessBecomes(gateway, 503);

  await repair();
  await readinessBecomes(gateway, 200);
  expect(await gateway.finished(event)).toMatchObject({ status: "dead", reason: "expired" });
});

test("one stuck lane among several is reported, but leaves the API in service", async () => {
  const gateway = await startGateway();
  await addLane(gateway, [202]);
  await addLane(gateway, [200], { tenant: "second" });
  await addLane(gateway, [200], { tenant: "third" });
  const repair = await breakInserts(gateway.database, "attempts", "new.status_code = 202");
  const metrics = async () => (await gateway.request("GET", "/metrics")).bytes.toString();

  await gateway.send();
  await eventually(() => gateway.logs.some(({ level }) => level === "error"));

  expect(await gateway.get("/readyz")).toEqual({
    status: "degraded",
    problem: expect.stringContaining("cannot be claimed or recorded"),
  });
  expect(await metrics()).toContain("reknock_stuck_lanes 1");

  await repair();
  await eventually(async () => (await gateway.get("/readyz")).status === "ok");
  expect(await metrics()).toContain("reknock_stuck_lanes 0");
});

test("a result that can never be recorded stops its lane only until its lease expires", async () => {
  const gateway = await startGateway();
  await addLane(gateway, [202, 200]);
  await breakInserts(gateway.database, "attempts", "new.status_code = 202");
  const event = await gateway.send();
  await readinessBecomes(gateway, 503);

  gateway.clock.advance("1m");

  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
  await readinessBecomes(gateway, 200);
});
