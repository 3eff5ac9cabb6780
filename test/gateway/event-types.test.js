import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";

test("the catalogue is kept by name, and a portal sends a type's example as it was written", async () => {
  const gateway = await startGateway();
  const example = '{ "total": 12345678901234567890 }';
  const paid = { description: "Paid", schema: { type: "object" }, example, archived: false };
  expect(await gateway.request("PUT", "/v1/event-types/invoice.paid", paid)).toMatchObject({
    status: 201,
    body: paid,
  });
  await gateway.put("/v1/event-types/export%2Fcsv", { example: "a,b" });
  await gateway.put("/v1/event-types/old", { archived: true });
  const saved = await gateway.get("/v1/event-types/invoice.paid");
  expect((await gateway.request("PUT", "/v1/event-types/invoice.paid", saved)).status).toBe(200);

  const portal = await openPortal(gateway, "acme");
  const first = await portal.get("/v1/event-types?archived=false&limit=1");
  const rest = await portal.get(`/v1/event-types?archived=false&cursor=${first.nextCursor}`);
  expect([...first.data, ...rest.data].map(({ name }) => name)).toEqual([
    "export/csv",
    "invoice.paid",
  ]);

  const lane = await addLane(gateway, [200], { tenant: "acme", eventTypes: ["other"] });
  const sendTest = (eventType) => portal.request("POST", `${lane.path}/test`, { eventType });
  for (const type of ["invoice.paid", "export/csv"])
    await gateway.finished((await sendTest(type)).body);
  expect(
    lane.receiver.arrivals.map(({ text, headers }) => [text, headers["content-type"]]),
  ).toEqual([
    [example, "application/json"],
    ["a,b", "text/plain; charset=utf-8"],
  ]);
  expect((await sendTest("old")).body.detail).toContain("has no example");
  expect((await sendTest("invoice.payed")).body.detail).toContain("has no event type");

  await gateway.delete("/v1/event-types/invoice.paid");
  expect((await portal.request("GET", "/v1/event-types/invoice.paid")).status).toBe(404);
  expect(await gateway.send("{}", { type: "invoice.paid" })).toMatchObject({ deliveries: 0 });
  expect(
    (await gateway.request("PUT", "/v1/event-types/a", { example: { a: 1 } })).body.detail,
  ).toContain("example must be one piece of text");
});
