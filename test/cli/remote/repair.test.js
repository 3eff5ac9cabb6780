import { expect, test } from "vitest";
import { startReceiver } from "../../support/receiver.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, withDeadLetters } = gateway;

test("dead letters that die again are reported, and then backfilled past a deletion", async () => {
  const { id, tenant, inState } = await withDeadLetters(2);

  expect(await reknock(`replay --destination ${id} --yes --wait`)).toMatchObject({
    code: 6,
    stdout: "Replayed 2 of 2. 2 dead.\n",
  });

  // Without --wait, a replay has done its job once all is queued.
  const [replay] = (await gateway.get("/v1/replays")).data;
  expect(await reknock(`replays follow ${replay.id}`)).toMatchObject({ code: 0 });
  expect(await reknock(`replay --destination ${id} --yes`)).toMatchObject({ code: 0 });
  await inState("dead", 2);

  const unconfirmed = await reknock(`destinations delete ${id}`);
  expect(unconfirmed.stderr).toContain("has 2 dead letters, which cannot be replayed");
  const deleted = await reknock(`destinations delete ${id} --yes --discard-dead-letters`);
  expect(deleted.stdout).toContain("discarded 2 dead letters");
  await inState("cancelled", 2);

  const receiver = await startReceiver();
  const successor = await gateway.addDestination(receiver, { tenant });
  expect(await reknock(`backfill ${successor.id} --since 1h --yes --wait`)).toMatchObject({
    code: 0,
    stdout: "Queued 2 of 2. 2 delivered.\n",
  });
  expect(receiver.arrivals).toHaveLength(2);

  const choosy = await gateway.addDestination(receiver, { tenant, filter: "false" });
  expect(await reknock(`backfill ${choosy.id} --since 1h --yes --wait`)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Skipped 2: the destination's filter"),
  });
});
