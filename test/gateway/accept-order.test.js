import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";

test("sends with an ordering key keep the order of their calls, whatever their sizes", async () => {
  const gateway = await startGateway();
  const { receiver } = await addLane(gateway);
  const send = (body) => gateway.runtime.events.send({ type: "a", orderingKey: "k", body });
  const [inParts, checkedInSteps] = [1_500_000, 200_000].map((size) => `"${"x".repeat(size)}"`);

  const answers = await Promise.allSettled([inParts, "invalid", checkedInSteps, "1"].map(send));

  expect(answers.map(({ reason }) => reason?.code)).toEqual([
    undefined,
    "invalid_payload",
    undefined,
    undefined,
  ]);
  const arrivals = await receiver.received(3);
  expect(arrivals.map(({ text }) => text.length)).toEqual([1_500_002, 200_002, 1]);
});
