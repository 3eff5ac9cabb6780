import { expect, onTestFinished, test } from "vitest";
import { createGateway } from "../../src/index.ts";
import { newDatabase } from "../support/databases.js";

const url = "http://127.0.0.1/never-requested";
const event = { type: "thing.happened", body: "{}" };

/** An embedded gateway that sends nothing, and its view for the tenant `acme`. */
async function startConfined() {
  const gateway = await createGateway({
    database: await newDatabase(),
    role: "api",
    allowNetwork: ["127.0.0.1"],
    minFreeDisk: "0B",
  });
  onTestFinished(() => gateway.close());

  await gateway.destinations.put("own", { url, tenant: "acme" });
  await gateway.destinations.put("hidden", { url, tenant: "acme", sources: ["system"] });
  await gateway.destinations.put("other", { url, tenant: "other" });
  await gateway.destinations.put("default", { url });
  return { gateway, acme: gateway.confinedTo("acme") };
}

const codeOf = (promise) => promise.then(() => "no error").catch(({ code }) => code);

test("a confined gateway sends as its own tenant, named or not", async () => {
  const { gateway, acme } = await startConfined();
  await acme.events.send(event);
  await acme.events.sendBatch([event, { ...event, tenant: "acme", destinationId: "own" }]);

  const { data } = await gateway.deliveries.list();
  expect(data).toMatchObject(Array(3).fill({ tenant: "acme", destinationId: "own" }));
});

test("it cannot send for another tenant or to a destination that it cannot see", async () => {
  const { gateway, acme } = await startConfined();

  for (const [fields, code] of [
    [{ tenant: "other" }, "forbidden"],
    [{ tenant: "other", destinationId: "other" }, "forbidden"],
    [{ destinationId: "other" }, "not_found"],
    [{ destinationId: "hidden" }, "not_found"],
  ]) {
    expect(await codeOf(acme.events.send({ ...event, ...fields }))).toBe(code);
    expect(await codeOf(acme.events.sendBatch([event, { ...event, ...fields }]))).toBe(code);
  }
  expect((await gateway.events.list()).data).toEqual([]);
});

test("its other writes cannot reach what it cannot see", async () => {
  const { gateway, acme } = await startConfined();
  const own = await acme.events.send(event);
  const foreign = await gateway.events.send({ ...event, tenant: "other" });
  const takeOver = { url: "https://example.com/" };

  expect(await codeOf(acme.destinations.put("other", takeOver))).toBe("forbidden");
  expect(await codeOf(acme.destinations.put("hidden", takeOver))).toBe("forbidden");
  expect(await codeOf(acme.events.deliver(own.id, "hidden"))).toBe("not_found");
  expect(await codeOf(acme.events.deliver(foreign.id, "own"))).toBe("not_found");
  expect(await codeOf(acme.events.purge({ filter: { tenant: "other" } }))).toBe("forbidden");
  expect(await acme.deliveries.cancelMany({ filter: { status: "pending" } })).toEqual({ total: 1 });

  expect((await gateway.deliveries.list({ status: "pending" })).data).toMatchObject([
    { eventId: foreign.id },
  ]);
  expect((await gateway.destinations.get("other")).url).toBe(url);
});

test("a missing tenant is refused, rather than taken to mean all tenants", async () => {
  const { gateway } = await startConfined();

  for (const tenant of [null, undefined, ""]) {
    expect(() => gateway.confinedTo(tenant)).toThrow("The tenant");
  }
});
