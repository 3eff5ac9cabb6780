import { expect, test } from "vitest";
import { startReceiver } from "../../support/receiver.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, withDeadLetters } = gateway;

test("dead letters that die again are reported, and then backfilled past a deletion", async () => {
  const { id, tenant, inState } = await withDeadLetters(2);

  expect(await reknock(`replay --destination ${id} --yes`)).toMatchObject({
    code: 6,
    stdout: "Replayed 2 of 2. 2 dead.\n",
  });

  const unconfirmed = await reknock(`destinations delete ${id}`);
  expect(unconfirmed.stderr).toContain("has 2 dead letters, which cannot be replayed");
  const deleted = await reknock(`destinations delete ${id} --yes --discard-dead-letters`);
  expect(deleted.stdout).toContain("discarded 2 dead letters");
  await inState("cancelled", 2);

  const receiver = await startReceiver();
  const successor = await gateway.addDestination(receiver, { tenant });
  expect(await reknock(`backfill ${successor.id} --since 1h --yes`)).toMatchObject({
    code: 0,
    stdout: "Queued 2 of 2. 2 delivered.\n",
  });
  expect(receiver.arrivals).toHaveLength(2);
});
