import { expect, test } from "vitest";
import { connectTo } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { addSource, signedByGitHub } from "../support/sources.js";

async function startGitHub() {
  const gateway = await startGateway();
  const source = await addSource(gateway, "github");

  async function idFromHook(hookId) {
    const body = JSON.stringify({ hookId });
    const ids = { "x-github-delivery": "one", "x-github-hook-id": hookId };
    return (await source.post(body, { ...(await signedByGitHub(body)), ...ids })).body.id;
  }
  return { gateway, source, idFromHook };
}

/** The released version kept a provider's id without the hook's. */
async function storeKeyAsReleased({ database }, source) {
  const query = await connectTo(database);
  await query("update reknock.idempotency_keys set id = $1", [`${source.id}\ndefault\none`]);
}

test("two GitHub hooks with one delivery id make two events, and a redelivery of either none", async () => {
  const { gateway, source, idFromHook } = await startGitHub();

  const ids = await Promise.all(["1", "2", "1", "2"].map(idFromHook));

  expect(ids[0]).not.toBe(ids[1]);
  expect(ids.slice(2)).toEqual(ids.slice(0, 2));
  await gateway.drained();
  expect(source.lane.texts().sort()).toEqual(['{"hookId":"1"}', '{"hookId":"2"}']);
  expect((await gateway.get("/v1/events?idempotencyKey=one")).data).toHaveLength(2);
});

test("an id that the released version stored drops only its own hook's redelivery", async () => {
  const { gateway, source, idFromHook } = await startGitHub();
  const first = await idFromHook("1");
  await storeKeyAsReleased(gateway, source);

  const [repeat, other] = await Promise.all(["1", "2"].map(idFromHook));

  expect(repeat).toBe(first);
  expect(other).not.toBe(first);
  expect(await idFromHook("2")).toBe(other);
});

test("such an id drops nothing once its event is gone, since its hook is then unknown", async () => {
  const { gateway, source, idFromHook } = await startGitHub();
  const first = await idFromHook("1");
  await storeKeyAsReleased(gateway, source);
  await gateway.drained();
  await gateway.runtime.events.purge({ filter: { tenant: "default" } });

  expect(await idFromHook("2")).not.toBe(first);
});
