import { expect, test } from "vitest";
import { clientOf } from "../support/client.js";
import { startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";

const url = "http://127.0.0.1:9/hooks";
const SOURCE = { name: "shop", provider: "none" };

async function portalOf(gateway, tenant) {
  return clientOf(gateway.url, (await gateway.post("/v1/portal-links", { tenant })).token);
}

const postWithKey = (client, path, body, key = "first") =>
  client.request("POST", path, body, { "idempotency-key": key });

test("a destination that is created paused sends nothing until the operator resumes it", async () => {
  const gateway = await startGateway();
  const { path, receiver } = await addLane(gateway, [200], { status: "paused" });
  const event = await gateway.send();
  await waitForDispatch(gateway);
  expect(receiver.arrivals).toEqual([]);

  const portal = await portalOf(gateway, "default");
  expect((await portal.request("POST", `${path}/resume`)).status).toBe(403);
  await gateway.post(`${path}/resume`);
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded" });
});

test("PUT gives its status to a new destination, and not to one that exists", async () => {
  const gateway = await startGateway({ role: "api" });
  const put = async (id, status) =>
    (await gateway.request("PUT", `/v1/destinations/${id}`, { url, status })).body;

  expect(await put("a", "paused")).toMatchObject({ status: "paused" });
  expect(await put("a", "active")).toMatchObject({ status: "paused" });
  expect(await put("b", "disabled")).toMatchObject({ status: "disabled" });
  for (const status of ["pause", false, { toString: 1 }]) {
    expect((await put("c", status)).detail).toBe(
      "status must be one of: active, paused, disabled.",
    );
  }
});

test("PATCH refuses a new status or id, but takes an answer that is out of date", async () => {
  const gateway = await startGateway({ role: "api" });
  const { secret: _, ...answer } = await gateway.addDestination({ url });
  const path = `/v1/destinations/${answer.id}`;
  const source = await gateway.post("/v1/sources", SOURCE);

  await expect(gateway.patch(path, { status: "paused" })).rejects.toThrow(`${path}/pause`);
  await expect(gateway.patch(path, { id: "other" })).rejects.toThrow("id cannot be changed");
  await expect(gateway.patch(`/v1/sources/${source.id}`, { id: "other" })).rejects.toThrow(
    "id cannot be changed",
  );
  await gateway.post(`${path}/pause`);
  expect(await gateway.patch(path, answer)).toMatchObject({ status: "paused" });
});

test.each([
  ["/v1/destinations", { url }, /^dst_/],
  ["/v1/sources", SOURCE, /^src_/],
])("POST %s takes a free id, and makes a copy if it is in use", async (path, fields, generated) => {
  const gateway = await startGateway({ role: "api" });

  const made = await Promise.all(
    [1, 2].map(() => gateway.post(path, { ...fields, id: "billing" })),
  );
  const answer = await gateway.get(`${path}/billing`);
  const copy = await gateway.post(path, answer);

  expect(made.map(({ id }) => id).sort()).toEqual(["billing", expect.stringMatching(generated)]);
  expect(copy.id).toMatch(generated);
  expect(await gateway.get(`${path}/billing`)).toEqual(answer);
  await expect(gateway.post(path, { ...fields, id: "a b" })).rejects.toThrow("id must be 1 to 64");
});

test("a portal cannot take an id, or learn whether another tenant has it", async () => {
  const gateway = await startGateway({ role: "api" });
  await gateway.addDestination({ url }, { id: "taken" });
  const portal = await portalOf(gateway, "acme");

  for (const id of ["taken", "free"]) {
    const made = await portal.addDestination({ url: "https://example.com/hooks" }, { id });
    expect(made.id).toMatch(/^dst_/);
  }
});

test("a source is not given a URL to forward to", async () => {
  const gateway = await startGateway({ role: "api" });

  await expect(gateway.post("/v1/sources", { ...SOURCE, url })).rejects.toThrow(
    "create a destination",
  );
});

test.each([
  ["/v1/destinations", { url }, { description: "other" }],
  ["/v1/destinations", { url, id: "billing" }, { description: "other" }],
  ["/v1/sources", SOURCE, { tolerance: "1m" }],
  ["/v1/replays", { filter: {} }, { perSecond: 1 }],
  ["/v1/jobs", { kind: "cancel", filter: {} }, { dryRun: true }],
])("POST %s %j makes one for each Idempotency-Key", async (path, body, change) => {
  const gateway = await startGateway({ role: "api" });

  const answers = await Promise.all([1, 2, 3].map(() => postWithKey(gateway, path, body)));

  expect(
    new Set(answers.map(({ status, body }) => `${status} ${body.id} ${body.secret}`)).size,
  ).toBe(1);
  expect((await gateway.get(path)).data).toMatchObject([{ id: answers[0].body.id }]);
  const changed = await postWithKey(gateway, path, { ...body, ...change });
  expect(changed.body.code).toBe("idempotency_mismatch");
  await postWithKey(gateway, path, body, "second");
  expect((await gateway.get(path)).data).toHaveLength(2);
});

test("a key is its tenant's and its caller's own", async () => {
  const gateway = await startGateway({ role: "api" });
  const create = (client, tenant) =>
    postWithKey(client, "/v1/destinations", { url: "https://example.com/hooks", tenant });

  const made = [
    await create(gateway, "acme"),
    await create(gateway, "other"),
    await create(await portalOf(gateway, "acme"), "acme"),
  ];
  expect(new Set(made.map(({ body }) => body.id)).size).toBe(3);
});

test("a rotation that is repeated with its key rotates once", async () => {
  const gateway = await startGateway({ role: "api" });
  const { id, secret } = await gateway.addDestination({ url });
  const rotate = async () =>
    (await postWithKey(gateway, `/v1/destinations/${id}/rotate-secret`)).body;

  const first = await rotate();

  expect(first.secret).not.toBe(secret);
  expect(await rotate()).toEqual(first);
  expect(await gateway.get(`/v1/destinations/${id}/secret`)).toEqual(first);
});
