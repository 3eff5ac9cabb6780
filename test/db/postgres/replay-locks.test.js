import { expect, test } from "vitest";
import { connectTo } from "../../support/databases.js";
import { addDeadLetters, ended } from "../../support/dead-letters.js";
import { startGateway } from "../../support/gateway.js";

test("a replay that waits for one lane holds no other, and skips nothing", async () => {
  const gateway = await startGateway();
  const free = await addDeadLetters(gateway, "free", 2);
  await addDeadLetters(gateway, "locked", 2);
  const query = await connectTo(gateway.database);
  await query("begin");
  await query("select from reknock.destination_lanes where id = 2 for update");

  const replay = await gateway.post("/v1/replays", { filter: {} });
  await free.receiver.received(2);
  const progress = await gateway.get(`/v1/replays/${replay.id}`);
  await query("commit");

  expect(progress).toMatchObject({ status: "running", replayed: 2 });
  expect(await ended(gateway, replay)).toMatchObject({ status: "done", replayed: 4, skipped: 0 });
});
