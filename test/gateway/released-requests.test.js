import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";

// Requests that did what their author meant in the first release, and so must go on working.

const url = "http://127.0.0.1:9/hooks";
const SOURCE = { name: "shop", provider: "none" };

const postWithKey = (gateway, path, body, key = "onboarding") =>
  gateway.request("POST", path, body, { "idempotency-key": key });

test("PATCH takes any part of an answer that is out of date, or from another gateway", async () => {
  const gateway = await startGateway({ role: "api" });
  const { secret, createdAt, updatedAt, ...answer } = await gateway.addDestination({ url });
  const path = `/v1/destinations/${answer.id}`;
  await gateway.post(`${path}/pause`);

  for (const patch of [
    answer,
    { ...answer, id: "elsewhere" },
    { description: "new", status: "active" },
    { description: "new", id: "", status: "" },
  ]) {
    expect(await gateway.patch(path, patch)).toMatchObject({ id: answer.id, status: "paused" });
  }
  const { id } = await gateway.post("/v1/sources", SOURCE);
  const renamed = await gateway.patch(`/v1/sources/${id}`, { id: "elsewhere", name: "new" });
  expect(renamed).toMatchObject({ id, name: "new" });
});

test("a status that means active is taken, and PUT does not read an existing one's", async () => {
  const gateway = await startGateway({ role: "api" });

  for (const status of ["", null, true, "enabled", "Active"]) {
    expect(await gateway.addDestination({ url }, { status })).toMatchObject({ status: "active" });
  }
  await gateway.addDestination({ url }, { id: "billing", status: "PAUSED" });
  const put = await gateway.request("PUT", "/v1/destinations/billing", { url, status: "synced" });
  expect(put.body).toMatchObject({ id: "billing", status: "paused" });
});

test.each([
  ["/v1/destinations", { url }, /^dst_/],
  ["/v1/sources", { ...SOURCE, url: "" }, /^src_/],
])("POST %s takes an empty or numeric id", async (path, fields, generated) => {
  const gateway = await startGateway({ role: "api" });
  const idFor = async (id) => (await gateway.post(path, { ...fields, id })).id;

  for (const id of ["", 0, null]) expect(await idFor(id)).toMatch(generated);
  expect(await idFor(42)).toBe("42");
});

test.each([
  ["/v1/destinations", { url }, { url: `${url}/2` }],
  ["/v1/destinations", { url }, { eventTypes: ["a.b"] }],
  ["/v1/sources", SOURCE, { name: "other" }],
  ["/v1/replays", { filter: {} }, { filter: { tenant: "a" } }],
])("POST %s makes two different things with one Idempotency-Key", async (path, body, change) => {
  const gateway = await startGateway({ role: "api" });

  for (const one of [body, { ...body, ...change }, body, { ...body, ...change }]) {
    expect((await postWithKey(gateway, path, one)).status).toBeLessThan(300);
  }
  expect((await gateway.get(path)).data).toHaveLength(2);
});

test("one Idempotency-Key rotates the secrets of several destinations", async () => {
  const gateway = await startGateway({ role: "api" });

  for (const id of ["a", "b"]) {
    const { secret } = await gateway.addDestination({ url }, { id });
    const rotated = await postWithKey(gateway, `/v1/destinations/${id}/rotate-secret`);
    expect(rotated.status).toBe(200);
    expect(rotated.body.secret).not.toBe(secret);
  }
});

test("what was deleted can be created again with its Idempotency-Key, once", async () => {
  const gateway = await startGateway({ role: "api" });
  const create = async () => (await postWithKey(gateway, "/v1/destinations", { url })).body;
  await gateway.request("DELETE", `/v1/destinations/${(await create()).id}`);

  const [made] = await Promise.all([create(), create(), create()]);

  expect((await gateway.get("/v1/destinations")).data).toMatchObject([{ id: made.id }]);
});

test("an empty Idempotency-Key is no key, and a long one works", async () => {
  const gateway = await startGateway({ role: "api" });

  for (const key of ["", "", "k".repeat(5000), "k".repeat(5000)]) {
    expect((await postWithKey(gateway, "/v1/destinations", { url }, key)).status).toBe(201);
  }
  expect((await gateway.get("/v1/destinations")).data).toHaveLength(3);
});
