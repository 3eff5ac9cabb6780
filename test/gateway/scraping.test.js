import { expect, test } from "vitest";
import { clientOf, eventually } from "../support/client.js";
import { connectTo, engine, markAsNewer } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

const scrape = async (client) => (await client.request("GET", "/metrics")).bytes.toString();
const statusOf = async (client, path) => (await client.request("GET", path)).status;

async function withKey({ url, runtime }) {
  const { id, key } = await runtime.keys.create({ scope: "read" });
  return { id, ...clientOf(url, key) };
}

test("a stored key that was scraping can still scrape while the database is down, and no other", async () => {
  const gateway = await startGateway({ role: "api" });
  const [scraper, revoked, unused] = await Promise.all([1, 2, 3].map(() => withKey(gateway)));
  expect(await scrape(scraper)).toMatch(/^reknock_ready 1$.*^reknock_store_up 1$/ms);
  await scrape(revoked);
  await gateway.runtime.keys.revoke(revoked.id);
  expect(await statusOf(revoked, "/metrics")).toBe(401);

  await markAsNewer(gateway.database);
  // This route needs only the key, so it fails once the key has left the cache.
  await eventually(async () => (await statusOf(scraper, "/v1/caller")) === 503);
  await eventually(async () => (await statusOf(revoked, "/v1/caller")) === 503);

  expect(await scrape(scraper)).toMatch(/^reknock_ready 0$.*^reknock_store_up 0$/ms);
  expect(await statusOf(revoked, "/metrics")).toBe(503);
  expect(await statusOf(unused, "/metrics")).toBe(503);
});

test.runIf(engine === "postgres")("a scrape is answered while the database hangs", async () => {
  const gateway = await startGateway({ role: "api" });
  const scraper = await withKey(gateway);
  await scrape(scraper);
  const query = await connectTo(gateway.database);

  await query("begin; lock table reknock.schema_version");

  expect(await scrape(scraper)).toMatch(/^reknock_store_up 0$/m);
  await query("rollback");
});

test("a large backlog is not counted at every scrape, while the other gauges stay fresh", async () => {
  let now = Date.now();
  const gateway = await startGateway({ role: "api", clock: () => now });
  const receiver = await startReceiver();
  for (let count = 0; count < 100; count += 1) await gateway.addDestination(receiver);
  await gateway.sendMany(50);
  expect(await scrape(gateway)).toMatch(/^reknock_backlog 5000$/m);
  await gateway.sendMany(50);
  expect(await scrape(gateway)).toMatch(/^reknock_backlog 10000$/m);

  await gateway.send();
  now += 500;
  expect(await scrape(gateway)).toMatch(/^reknock_backlog 10000$.*_age_seconds 0.5$/ms);

  now += 500;
  expect(await scrape(gateway)).toMatch(/^reknock_backlog 10100$/m);
});
