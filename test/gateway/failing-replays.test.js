import { expect, test } from "vitest";
import { clientOf, eventually } from "../support/client.js";
import { breakInserts } from "../support/databases.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";

test("a failing replay says why, lets the others finish, and ends once it can", async () => {
  const gateway = await startGateway();
  await addDeadLetters(gateway, "broken", 3);
  await addDeadLetters(gateway, "healthy", 3);
  const { token } = await gateway.post("/v1/portal-links", { tenant: "broken" });
  const portal = clientOf(gateway.url, token);
  const mend = await breakInserts(gateway.database, "delivery_queue", "new.lane_id = 1");

  const failing = await portal.post("/v1/replays", { filter: {} });
  const other = await gateway.post("/v1/replays", { filter: { tenant: "healthy" } });

  expect(await ended(gateway, other)).toMatchObject({ status: "done", replayed: 3, error: null });
  const path = `/v1/replays/${failing.id}`;
  expect(await eventually(async () => (await gateway.get(path)).error)).toBe("broken on purpose");
  expect(await portal.get(path)).toMatchObject({
    status: "running",
    error: expect.stringContaining("The operator can see why"),
  });

  await mend();
  gateway.clock.advance("10m");
  expect(await ended(gateway, failing)).toMatchObject({ status: "done", replayed: 3, error: null });
  expect(gateway.logs.filter(({ replayId }) => replayId === failing.id)).toHaveLength(1);
});
