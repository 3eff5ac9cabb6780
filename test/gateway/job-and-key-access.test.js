import { expect, test } from "vitest";
import { clientOf } from "../support/client.js";
import { storedText } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";

const url = "https://example.com/hooks";
const JOB = { kind: "cancel", filter: {} };

const postWithKey = (client, path, body) =>
  client.request("POST", path, body, { "idempotency-key": "first" });

test("only an admin key starts or stops a job, and only a read key also sees it", async () => {
  const gateway = await startGateway({ role: "api" });
  const { body: job } = await postWithKey(gateway, "/v1/jobs", JOB);
  const keyFor = async (scope) => (await gateway.runtime.keys.create({ name: scope, scope })).key;

  async function statusesFor(key) {
    const client = clientOf(gateway.url, key);
    const answers = await Promise.all([
      client.request("GET", "/v1/jobs"),
      client.request("GET", `/v1/jobs/${job.id}`),
      postWithKey(client, "/v1/jobs", JOB),
      client.request("POST", `/v1/jobs/${job.id}/cancel`),
    ]);
    return answers.map(({ status }) => status);
  }

  const { token } = await gateway.post("/v1/portal-links", { tenant: "default" });
  expect(await statusesFor(await keyFor("read"))).toEqual([200, 200, 403, 403]);
  expect(await statusesFor(await keyFor("send"))).toEqual([403, 403, 403, 403]);
  expect(await statusesFor(token)).toEqual([403, 403, 403, 403]);
  expect(gateway.runtime.confinedTo("default")).not.toHaveProperty("jobs");
});

test("a tenant's key cannot manage keys, whichever route reaches the use case", async () => {
  const { runtime } = await startGateway({ role: "api" });
  const { id } = await runtime.keys.create({ scope: "admin" });
  const { keys } = runtime.actingAs({ role: "admin", tenant: "acme" });

  for (const act of [
    () => keys.create({ scope: "admin" }),
    () => keys.list(),
    () => keys.revoke(id),
  ]) {
    await expect(act()).rejects.toMatchObject({ code: "forbidden" });
  }
});

test("tenants that use the same idempotency key never get each other's answers", async () => {
  const { runtime } = await startGateway({ role: "api" });
  const [a, b] = [runtime.confinedTo("a"), runtime.confinedTo("b")];
  const options = { idempotencyKey: "first" };

  const { id } = await a.destinations.create({ url }, options);
  await a.destinations.rotateSecret(id, {}, options);
  const replay = await a.replays.create({ filter: {} }, options);

  expect(await b.destinations.create({ url }, options)).toMatchObject({ tenant: "b" });
  await expect(b.destinations.rotateSecret(id, {}, options)).rejects.toMatchObject({
    code: "not_found",
  });
  expect((await b.replays.create({ filter: {} }, options)).id).not.toBe(replay.id);
});

test.each([
  ["/v1/destinations", { url }],
  ["/v1/sources", { name: "shop", provider: "none" }],
])(
  "a repeated POST %s does not answer with another tenant's that has its id",
  async (path, fields) => {
    const gateway = await startGateway({ role: "api" });
    const create = () => postWithKey(gateway, path, { ...fields, id: "billing", tenant: "a" });
    await create();
    await gateway.request("DELETE", `${path}/billing`);
    await gateway.post(path, { ...fields, id: "billing", tenant: "b" });

    expect((await create()).body).toMatchObject({ tenant: "a" });
  },
);

test("an idempotency key keeps no secret of its request or its answer", async () => {
  const gateway = await startGateway({ role: "api", encryptionKey: "k".repeat(32) });
  const made = await postWithKey(gateway, "/v1/destinations", {
    url: "https://ops:canary@example.com/canary",
    headers: { "x-token": "canary" },
  });
  const rotated = await postWithKey(gateway, `/v1/destinations/${made.body.id}/rotate-secret`);
  await postWithKey(gateway, "/v1/sources", { name: "a", provider: "github", secret: "canary" });
  await gateway.stop();

  const stored = await storedText(gateway.database);
  for (const secret of ["canary", made.body.secret, rotated.body.secret]) {
    expect(stored.includes(secret)).toBe(false);
  }
});
