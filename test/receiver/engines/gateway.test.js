import { expect, test } from "vitest";
import { RejectedError, RetryAfterError } from "../../../src/receiver/index.ts";
import { QUICK, startGateway, testClock } from "../../support/gateway.js";
import { newConsumer, serve } from "../support/consumer.js";
import { SECRET } from "../support/sender.js";

async function connect(options, clock) {
  const gateway = await startGateway({ clock });
  const url = await serve(newConsumer(options).receiver.node);
  const destination = await gateway.addDestination({ url }, { secret: SECRET, retry: QUICK });
  return { gateway, destination };
}

test("a rejected event is a dead letter that shows the handler's reason", async () => {
  const { gateway } = await connect({ handle: () => Promise.reject(new RejectedError("No shop")) });

  expect(await gateway.finished(await gateway.send())).toMatchObject({
    status: "dead",
    reason: "rejected",
    attempts: [{ statusCode: 422, responseBody: "No shop" }],
  });
});

test("an event that is put off waits alone", async () => {
  const { gateway, destination } = await connect({
    handle(event) {
      if (event.json() === "later") throw new RetryAfterError(3600);
    },
  });

  const waiting = await gateway.attempted(await gateway.send('"later"'));

  expect(Date.parse(waiting.nextAttemptAt) - Date.parse(waiting.createdAt)).toBeGreaterThan(3599e3);
  expect((await gateway.finished(await gateway.send())).status).toBe("succeeded");
  expect((await gateway.get(`/v1/destinations/${destination.id}`)).health.heldUntil).toBeNull();
});

test("clocks that disagree delay an event and do not lose it", async () => {
  const clock = testClock();
  let behindMs = 600_000;
  const { gateway } = await connect({}, () => clock() - behindMs);
  const event = await gateway.send();

  await gateway.attempted(event);
  behindMs = 0;

  const { status, attempts } = await gateway.finished(event);
  expect([attempts[0].statusCode, status]).toEqual([408, "succeeded"]);
});
