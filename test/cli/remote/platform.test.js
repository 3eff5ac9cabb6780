import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LineSender } from "../../../src/cli/remote/send/line-sender.ts";
import { ApiError } from "../../../src/client/index.ts";
import { temporaryFolder } from "../../support/databases.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json } = gateway;

test("a tenant is created, limited, found in the audit log and erased", async () => {
  await json("tenants create acme --display-name Acme --events-per-second 100 --retention 7d");
  expect(
    await json("tenants update acme --events-per-second default --concurrency 5 --alias eu"),
  ).toMatchObject({
    alias: "eu",
    limits: { eventsPerSecond: null, concurrency: 5 },
    retention: "7d",
  });
  expect((await reknock("tenants list --search acm")).stdout).toMatch(/acme +Acme +healthy/);
  expect((await reknock("audit-log --tenant acme --since 1h")).stdout).toMatch(
    /tenant\.update .* limits/,
  );

  expect(await reknock("tenants delete acme")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("for good"),
  });
  expect((await reknock("tenants delete acme --yes --wait")).stdout).toBe("Erased acme.\n");
  expect((await gateway.request("GET", "/v1/tenants/acme")).status).toBe(404);
});

test("sending lines waits out a tenant's rate limit, when the client has given up on it", async () => {
  const refusals = [new ApiError("", { code: "rate_limited", status: 429, retryAfterMs: 1 })];
  const batchSizes = [];
  async function sendBatch(events) {
    batchSizes.push(events.length);
    if (refusals.length > 0) throw refusals.pop();
    return events.map(() => ({ deliveries: 1 }));
  }
  const sender = new LineSender({ events: { sendBatch } }, { type: "a" }, 1);

  await sender.send([1, 2, 3, 4].map((number) => ({ number, bytes: Buffer.from("{}") })));

  expect(batchSizes).toEqual([4, 4]);
  expect(sender.nextLine).toBe(5);
});

test("an event type is set from files as Windows saves them, and its example is sent", async () => {
  const [schema, example] = ["schema.json", "example.json"].map((name) =>
    join(temporaryFolder(), name),
  );
  writeFileSync(schema, '\uFEFF{"type":"object"}\r\n');
  writeFileSync(example, '\uFEFF{"order":1042}');
  await json(`event-types set order.paid --schema ${schema} --example ${example}`);
  expect(await json("event-types set order.paid --description Paid")).toMatchObject({
    schema: { type: "object" },
    description: "Paid",
  });

  const { id, receiver } = await gateway.newTenant([200]);
  await json(`destinations test ${id} --event-type order.paid`);
  expect(receiver.arrivals[0].text).toBe('{"order":1042}');
});

test("subscribing to the alerts of every tenant is warned of", async () => {
  const { id } = await gateway.newTenant([200]);
  expect((await reknock(`destinations update ${id} --source system`)).stderr).toContain(
    "alerts of every tenant",
  );
});
