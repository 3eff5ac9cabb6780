import { expect, test } from "vitest";
import { connectTo } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";

const COUNT = 101;

test("stored secrets are encrypted in batches, and the next start finishes the work", async () => {
  const { database, runtime, stop } = await startGateway({ role: "api" });
  for (let index = 0; index < COUNT; index += 1) {
    await runtime.destinations.put(`d${100 + index}`, { url: "http://127.0.0.1:9/canary" });
  }
  await stop();
  const query = await connectTo(database);
  const setLast = (target) =>
    query("update reknock.destinations set target = $1 where id = 'd200'", [target]);
  const readPlain = () => query("select target from reknock.destinations where target like '{%'");
  const [{ target }] = await readPlain();
  const start = () => startGateway({ database, role: "api", encryptionKey: "k".repeat(32) });

  await setLast("{damaged");
  await expect(start()).rejects.toThrow();
  expect(await readPlain()).toHaveLength(1);

  await setLast(target);
  await (await start()).stop();
  expect(await readPlain()).toEqual([]);
});
