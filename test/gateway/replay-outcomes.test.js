import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";

test("a replay counts what became of its own runs, and says why the rest wait", async () => {
  const gateway = await startGateway();
  const fields = { retry: SLOW, breaker: false };
  const lane = await addDeadLetters(gateway, "default", 6, { fields });
  lane.receiver.script = ({ text }) => [200, 200, 200, 400, 400, 500][text];
  await gateway.post(`${lane.path}/pause`);

  const first = await ended(gateway, await gateway.post("/v1/replays", { filter: {} }));
  expect(first).toMatchObject({ kind: "replay", status: "done", pendingBy: { paused: 6 } });
  expect([first.outcomes, first.skippedBy]).toEqual([{ succeeded: 0, pending: 6, dead: 0 }, {}]);

  const read = () => gateway.get(`/v1/replays/${first.id}`);
  await gateway.post(`${lane.path}/resume`);
  for (const event of lane.events) await gateway.attempted(event, 2);
  expect(await read()).toMatchObject({
    outcomes: { succeeded: 3, pending: 1, dead: 2 },
    pendingBy: { retrying: 1 },
  });

  lane.receiver.script = [200];
  await gateway.post(`/v1/deliveries/${(await gateway.delivery(lane.events[5])).id}/cancel`);
  const second = await gateway.post("/v1/replays", { filter: {} });
  await eventually(
    async () => (await gateway.get(`/v1/replays/${second.id}`)).outcomes.succeeded === 2,
  );
  expect((await read()).outcomes).toEqual({ succeeded: 3, pending: 0, dead: 2 });
});
