import { expect, test } from "vitest";
import { clientOf } from "../support/client.js";
import { storedText } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";

const idsOf = async (client, query) =>
  (await client.get(`/v1/destinations?${new URLSearchParams(query)}`)).data.map(({ id }) => id);

test("a search matches all that an answer shows of a URL, and no secret", async () => {
  const gateway = await startGateway({ role: "api", encryptionKey: "a passphrase for the tests" });
  const source = await gateway.post("/v1/sources", { name: "Shop", provider: "none" });
  const { url: shownUrl } = await gateway.addDestination(
    { url: "https://ops:hunter2@hooks.test/T01/Path-Token?team=blue" },
    { id: "a", tenant: "acme", headers: { "x-key": "header-value" }, eventTypes: ["invoice.*"] },
  );
  await gateway.addDestination(
    { url: "https://hooks.test/orders" },
    { id: "b", description: "100% Zoë", sources: [source.id] },
  );

  for (const search of ["path-token", "hooks.test/T01", "team=blue", "invoice", "acme", shownUrl]) {
    expect(await idsOf(gateway, { search }), search).toEqual(["a"]);
  }
  for (const search of ["hunter2", "ops:h", "header-value", "whsec_"]) {
    expect(await idsOf(gateway, { search }), search).toEqual([]);
  }
  expect(await idsOf(gateway, { search: "% ZOË" })).toEqual(["b"]);
  expect(await idsOf(gateway, { source: source.id })).toEqual(["b"]);
  expect(await idsOf(gateway, { search: "hooks.test", source: "api" })).toEqual(["a"]);

  const { token } = await gateway.post("/v1/portal-links", { tenant: "acme" });
  expect(await idsOf(clientOf(gateway.url, token), { search: "hooks.test" })).toEqual(["a"]);

  await gateway.stop();
  expect(await storedText(gateway.database)).not.toMatch(/path-token/i);
});

test("a search pages through matches that lie far apart", async () => {
  const gateway = await startGateway({ role: "api" });
  const add = (path, id) =>
    gateway.runtime.destinations.create({ id, url: `https://hooks.test/${path}` });
  await add("wanted", "oldest");
  await add("wanted", "old");
  for (let batch = 0; batch < 51; batch += 1) {
    await Promise.all(Array.from({ length: 10 }, () => add("other")));
  }
  await add("wanted", "new");

  const first = await gateway.get("/v1/destinations?search=/wanted&limit=2");

  expect(first.data.map(({ id }) => id)).toEqual(["new", "old"]);
  expect(await idsOf(gateway, { search: "/wanted", cursor: first.nextCursor })).toEqual(["oldest"]);
});
