import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { breakInserts } from "../support/databases.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { HANG, startReceiver } from "../support/receiver.js";

async function sendOne(script, fields) {
  const gateway = await startGateway();
  const receiver = await startReceiver(script);
  await gateway.addDestination(receiver, fields);
  const event = await gateway.send();
  const { id } = await gateway.delivery(event);
  const act = (action) => gateway.request("POST", `/v1/deliveries/${id}/${action}`);
  return { gateway, receiver, event, act };
}

test("a replay has a fresh budget and age, and numbers its attempts on", async () => {
  const retry = { ...QUICK, maxAttempts: 2, maxAge: "1h" };
  const { gateway, event, act } = await sendOne([500, 500, 500, 200], { retry });
  const dead = await gateway.finished(event);
  gateway.clock.advance("2d");

  expect(await act("replay")).toMatchObject({
    status: 202,
    body: { id: dead.id, status: "pending", reason: null, finishedAt: null },
  });

  const { status, attempts } = await gateway.finished(event);
  expect(status).toBe("succeeded");
  expect(attempts.map(({ number }) => number)).toEqual([1, 2, 3, 4]);
  expect(attempts.slice(0, 2)).toEqual(dead.attempts);
});

test("of replays that race, one restarts the delivery and the rest get 409", async () => {
  const { gateway, event, act } = await sendOne([400, HANG]);
  await gateway.finished(event);

  const answers = await Promise.all(Array.from({ length: 5 }, () => act("replay")));

  expect(answers.map(({ status }) => status).sort()).toEqual([202, 409, 409, 409, 409]);
});

test("a cancelled delivery is not sent again, unless it is replayed", async () => {
  const { gateway, receiver, event, act } = await sendOne([500, 200], { retry: SLOW });
  await gateway.attempted(event);

  expect(await act("cancel")).toMatchObject({ status: 200, body: { status: "cancelled" } });
  gateway.clock.advance("1h");
  await gateway.finished(await gateway.send());
  expect(receiver.arrivals).toHaveLength(2);
  expect((await act("cancel")).status).toBe(409);

  await act("replay");
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
  expect((await act("cancel")).status).toBe(409);
});

test("a request in flight when its delivery is cancelled is still recorded", async () => {
  const { gateway, receiver, event, act } = await sendOne([HANG], { retry: QUICK });
  const [arrival] = await receiver.received();
  expect(await gateway.delivery(event)).toMatchObject({ waitingFor: { kind: "response" } });

  expect((await act("cancel")).body.status).toBe("cancelled");
  arrival.answer(500);

  expect(await gateway.attempted(event)).toMatchObject({
    status: "cancelled",
    attempts: [{ statusCode: 500, decision: expect.stringContaining("cancelled") }],
  });
});

test("a cancel and a replay during one request leave the delivery running", async () => {
  const { gateway, receiver, event, act } = await sendOne([HANG, 200], { retry: QUICK });
  const [arrival] = await receiver.received();

  await act("cancel");
  expect((await act("replay")).status).toBe(202);
  arrival.answer(500);

  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
});

test("cancelling a dead letter discards it, and keeps its history", async () => {
  const { gateway, event, act } = await sendOne([400]);
  await gateway.finished(event);

  await act("cancel");

  expect(await gateway.deliveries({ status: "dead" })).toEqual([]);
  expect(await gateway.delivery(event)).toMatchObject({ status: "cancelled", attempts: [{}] });
});

test("the list has every filter, and its times are of the finish when there is one", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver(({ text }) => Number(text));
  await gateway.addDestination(receiver, { retry: { ...SLOW, maxAttempts: 2 } });
  const acme = await gateway.addDestination(receiver, { tenant: "acme" });
  const exhausted = await gateway.send("500", { type: "a" });
  const rejected = await gateway.send("404", { type: "b" });
  const succeeded = await gateway.send("200", { type: "b", tenant: "acme" });
  await Promise.all([exhausted, rejected, succeeded].map((event) => gateway.attempted(event)));
  gateway.clock.advance("1h");
  const { finishedAt } = await gateway.finished(exhausted);

  const cases = [
    [{}, [succeeded, rejected, exhausted]],
    [{ status: "dead" }, [rejected, exhausted]],
    [{ status: "dead", eventType: "b" }, [rejected]],
    [{ reason: "exhausted" }, [exhausted]],
    [{ lastStatusCode: 404 }, [rejected]],
    [{ tenant: "acme" }, [succeeded]],
    [{ destinationId: acme.id }, [succeeded]],
    [{ since: finishedAt }, [exhausted]],
    [{ until: finishedAt }, [succeeded, rejected]],
    [{ cursor: (await gateway.get("/v1/deliveries?limit=2")).nextCursor }, [exhausted]],
  ];
  for (const [query, events] of cases) {
    const found = await gateway.deliveries(query);
    expect(found.map(({ eventId }) => eventId)).toEqual(events.map(({ id }) => id));
  }
});

test("while a lane's results cannot be written it claims nothing, and other lanes go on", async () => {
  const gateway = await startGateway();
  const [afflicted, other] = [await startReceiver([202]), await startReceiver([200])];
  await gateway.addDestination(afflicted, { limits: { concurrency: 2 }, timeout: "10m" });
  await gateway.addDestination(other);
  const repair = await breakInserts(gateway.database, "attempts", "new.status_code = 202");

  await gateway.sendMany(10);
  await other.received(10);
  await eventually(() => gateway.logs.some(({ level }) => level === "error"));
  expect(afflicted.arrivals).toHaveLength(2);

  await repair();
  await gateway.drained();
  expect(afflicted.arrivals).toHaveLength(10);
});
