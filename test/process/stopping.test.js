import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { QUICK, startGateway, startProcess } from "../support/gateway.js";
import { HANG, startReceiver } from "../support/receiver.js";

const outcomesOf = ({ attempts }) =>
  attempts.map(({ statusCode, error }) => statusCode ?? error.kind);

/** A process that has been handed `count` events, and waits for the answers to two at most. */
async function startWithRequestsInFlight(count) {
  const worker = await startProcess();
  const receiver = await startReceiver([HANG]);
  const destination = await worker.addDestination(receiver, {
    timeout: "10m",
    retry: QUICK,
    limits: { concurrency: 2 },
  });
  const events = await worker.sendMany(count);
  await receiver.received(Math.min(count, 2));
  return { worker, receiver, destination, events };
}

test("SIGTERM lets requests in flight finish, starts no more, and costs no attempt", async () => {
  const { worker, receiver } = await startWithRequestsInFlight(5);

  worker.program.child.kill("SIGTERM");
  await worker.program.printed(/Stopping/);
  receiver.script = [200];
  for (const arrival of receiver.arrivals) arrival.answer(200);

  expect(await worker.program.exited).toBe(0);
  expect(receiver.arrivals).toHaveLength(2);

  const successor = await startGateway({ database: worker.database });
  await successor.drained();
  expect(await successor.deliveries()).toMatchObject(
    Array(5).fill({ status: "succeeded", attemptCount: 1 }),
  );
  expect(receiver.arrivals).toHaveLength(5);
});

test("a request cut off by SIGKILL is sent again under the same id, once its lease ends", async () => {
  const { worker, receiver, events } = await startWithRequestsInFlight(1);

  await worker.program.stop("SIGKILL");
  receiver.script = [200];
  const successor = await startGateway({ database: worker.database });
  await successor.finished(await successor.send());
  expect((await successor.delivery(events[0])).waitingFor.kind).toBe("response");

  successor.clock.advance("610s");

  expect(outcomesOf(await successor.finished(events[0]))).toEqual(["interrupted", 200]);
  expect(receiver.arrivals.at(-1)).toMatchObject({
    text: "0",
    headers: { "webhook-id": events[0].id, "reknock-attempt": "2" },
  });
});

test("a worker that wakes after its lease cannot overrule a later attempt, done or in flight", async () => {
  const { worker, receiver, destination, events } = await startWithRequestsInFlight(2);
  const rival = await startGateway({ database: worker.database });
  await freezeBetweenWrites(worker, () =>
    rival.request("PATCH", `/v1/destinations/${destination.id}`, { description: "frozen" }),
  );

  receiver.script = ({ text }) => (text === "0" ? 200 : HANG);
  rival.clock.advance("610s");
  await rival.finished(events[0]);
  await receiver.received(4);

  for (const arrival of receiver.arrivals.slice(0, 2)) arrival.answer(410);
  worker.program.child.kill("SIGCONT");
  expect(await worker.program.stop("SIGTERM")).toBe(0);
  receiver.arrivals.findLast(({ text }) => text === "1").answer(200);

  for (const event of events) {
    const delivery = await rival.finished(event);
    expect(delivery.status).toBe("succeeded");
    expect(outcomesOf(delivery)).toEqual(["interrupted", 200]);
  }
  expect((await rival.get(`/v1/destinations/${destination.id}`)).status).toBe("active");
});

/** One frozen in the middle of a write would keep SQLite's only write lock, so `write` checks. */
function freezeBetweenWrites({ program: { child } }, write) {
  return eventually(async () => {
    child.kill("SIGSTOP");
    const isFree = (await write()).status === 200;
    if (!isFree) child.kill("SIGCONT");
    return isFree;
  });
}
