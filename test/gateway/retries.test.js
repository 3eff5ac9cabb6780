import { describe, expect, test } from "vitest";
import { formatDuration } from "../../src/model/duration.ts";
import { seededRandom } from "../../src/policy/random.ts";
import { eventually } from "../support/client.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

async function sendOne(script, fields) {
  const gateway = await startGateway();
  const receiver = await startReceiver(script);
  const destination = await gateway.addDestination(receiver, fields);
  return { gateway, receiver, destination, event: await gateway.send() };
}

/** From the start of the latest attempt to when the next is due, in whole minutes. */
function minutesToWait({ attempts, nextAttemptAt }) {
  return Math.floor((Date.parse(nextAttemptAt) - Date.parse(attempts.at(-1).startedAt)) / 60_000);
}

const retryAfter = (status, value) => ({ status, headers: { "retry-after": value } });

test("a delivery is retried until it succeeds, and the history explains each attempt", async () => {
  const failure = { status: 500, headers: { "x-trace": "abc" }, body: "oops" };
  const { gateway, receiver, event } = await sendOne([failure, 502, 408, 204], { retry: QUICK });

  const delivery = await gateway.finished(event);

  expect(delivery).toMatchObject({
    status: "succeeded",
    reason: null,
    attemptCount: 4,
    lastStatusCode: 204,
    nextAttemptAt: null,
    waitingFor: null,
  });
  expect(delivery.attempts.map(({ statusCode }) => statusCode)).toEqual([500, 502, 408, 204]);
  expect(delivery.attempts[0]).toMatchObject({
    number: 1,
    error: null,
    responseHeaders: { "x-trace": "abc" },
    responseBody: "oops",
    decision: expect.stringMatching(
      /answered 500 .* retried in \d+ms, by backoff with full jitter/,
    ),
  });
  expect(receiver.arrivals.map(({ headers }) => headers["reknock-attempt"]).join()).toBe("1,2,3,4");
});

test("waits follow the curve up to the cap", async () => {
  const retry = { base: "10m", factor: 3, cap: "1h", jitter: "none" };
  const { gateway, event } = await sendOne([500], { retry });

  for (const [index, minutes] of [10, 30, 60, 60].entries()) {
    const delivery = await gateway.attempted(event, index + 1);
    expect(minutesToWait(delivery)).toBe(minutes);
    expect(delivery.waitingFor.kind).toBe("backoff");
    gateway.clock.advance(`${minutes}m`);
  }
});

test("a schedule sets the waits and the number of attempts, free of the cap and of maxAge", async () => {
  const retry = { schedule: ["5m", "2d"], jitter: "none" };
  const { gateway, event } = await sendOne([500], { retry });

  expect(minutesToWait(await gateway.attempted(event, 1))).toBe(5);
  gateway.clock.advance("5m");
  expect(minutesToWait(await gateway.attempted(event, 2))).toBe(48 * 60);
  gateway.clock.advance("2d");
  expect(await gateway.finished(event)).toMatchObject({ reason: "exhausted", attemptCount: 3 });
});

test("maxAttempts is a hard cap on requests", async () => {
  const { gateway, receiver, event } = await sendOne([503], {
    retry: { ...QUICK, maxAttempts: 3 },
  });

  expect(await gateway.finished(event)).toMatchObject({ status: "dead", reason: "exhausted" });
  expect(receiver.arrivals).toHaveLength(3);
});

test("a delivery whose next attempt would fall after maxAge dies at once", async () => {
  const { gateway, event } = await sendOne([500], { retry: { ...SLOW, maxAge: "5m" } });

  const delivery = await gateway.finished(event);

  expect(delivery).toMatchObject({ status: "dead", reason: "expired", attemptCount: 1 });
  expect(delivery.attempts[0].decision).toContain("after maxAge (5m)");
});

test("a retry that was missed until after maxAge is not sent", async () => {
  const { gateway, receiver, event } = await sendOne([500], { retry: { ...SLOW, maxAge: "1h" } });
  await gateway.attempted(event);

  gateway.clock.advance("2h");

  expect(await gateway.finished(event)).toMatchObject({ reason: "expired" });
  expect(receiver.arrivals).toHaveLength(1);
});

test("a lower maxAttempts applies to a delivery that is already waiting", async () => {
  const { gateway, receiver, destination, event } = await sendOne([500], { retry: SLOW });
  await gateway.attempted(event);

  await gateway.patch(`/v1/destinations/${destination.id}`, { retry: { maxAttempts: 1 } });
  gateway.clock.advance("10m");

  expect(await gateway.finished(event)).toMatchObject({ reason: "exhausted" });
  expect(receiver.arrivals).toHaveLength(1);
});

test("a new URL applies to a delivery that is already waiting", async () => {
  const { gateway, destination, event } = await sendOne([500], { retry: SLOW });
  await gateway.attempted(event);

  await gateway.patch(`/v1/destinations/${destination.id}`, { url: (await startReceiver()).url });
  gateway.clock.advance("10m");

  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
});

describe("verdicts", () => {
  test("other 4xx are dead at once, unless alsoRetry lists them", async () => {
    const retry = { ...QUICK, alsoRetry: [404] };
    const { gateway, event } = await sendOne([404, 422], { retry });

    expect(await gateway.finished(event)).toMatchObject({
      status: "dead",
      reason: "rejected",
      attemptCount: 2,
      lastStatusCode: 422,
    });
  });

  test("429 goes two steps further along the curve", async () => {
    const { gateway, event } = await sendOne([429], { retry: SLOW });

    expect(minutesToWait(await gateway.attempted(event))).toBe(40);
  });

  test("410 disables the destination, and what it misses can be replayed after a resume", async () => {
    const {
      gateway,
      destination,
      event: waiting,
    } = await sendOne([500, 410, 200], { retry: SLOW });
    await gateway.attempted(waiting);

    expect(await gateway.finished(await gateway.send())).toMatchObject({ reason: "gone" });
    expect(await gateway.finished(waiting)).toMatchObject({ reason: "disabled" });
    const later = await gateway.send();
    const missed = await gateway.delivery(later);
    expect(missed).toMatchObject({ status: "dead", reason: "disabled", attemptCount: 0 });

    const early = await gateway.request("POST", `/v1/deliveries/${missed.id}/replay`);
    expect([early.status, early.body.detail]).toEqual([409, expect.stringContaining("Resume it")]);

    await gateway.post(`/v1/destinations/${destination.id}/resume`);
    await gateway.post(`/v1/deliveries/${missed.id}/replay`);
    expect(await gateway.finished(later)).toMatchObject({ status: "succeeded" });
  });
});

describe("Retry-After", () => {
  test("replaces the computed wait, and no attempt starts before it", async () => {
    const script = [retryAfter(500, "1"), 200];
    const { gateway, receiver, event } = await sendOne(script, { retry: QUICK });

    await gateway.finished(event);

    expect(receiver.arrivals[1].at - receiver.arrivals[0].at).toBeGreaterThanOrEqual(1000);
  });

  test("is read in each form, and anything else gets the normal wait", async () => {
    const at = new Date(Date.now() + 2 * 3_600_000 + 58_000);
    const [weekday, day, month, year, time] = at.toUTCString().replace(",", "").split(" ");
    const longWeekday = at.toLocaleDateString("en", { weekday: "long", timeZone: "UTC" });
    const cases = [
      ["120", 2],
      [["60", "300"], 5],
      [at.toUTCString(), 120],
      [`${longWeekday}, ${day}-${month}-${year.slice(2)} ${time} GMT`, 120],
      [`${weekday} ${month} ${String(Number(day)).padStart(2)} ${time} ${year}`, 120],
      ["119.5", 2],
      ["-3", 10],
      ["0", 10],
      ["soon", 10],
    ];
    const gateway = await startGateway();
    const receiver = await startReceiver(({ text }) => retryAfter(500, cases[text][0]));
    await gateway.addDestination(receiver, { retry: SLOW });

    const events = await gateway.sendMany(cases.length);
    const deliveries = await Promise.all(events.map((event) => gateway.attempted(event)));

    expect(deliveries.map(minutesToWait)).toEqual(cases.map(([, minutes]) => minutes));
    expect(deliveries[0].waitingFor.kind).toBe("retry-after");
  });

  test.each([[{}], [{ maxAge: null }]])("of 99999999999 is dead, with %j", async (retry) => {
    const { gateway, event } = await sendOne([retryAfter(503, "99999999999")], { retry });

    expect(await gateway.finished(event)).toMatchObject({ reason: "expired", attemptCount: 1 });
  });

  test("past the reach of a timer neither fires early nor is forgotten", async () => {
    const script = [retryAfter(500, String(30 * 86_400)), 200];
    const retry = { maxAge: "90d", jitter: "none" };
    const { gateway, event } = await sendOne(script, { retry });
    await gateway.attempted(event);

    gateway.clock.advance("29d");
    await gateway.finished(await gateway.send());
    expect(await gateway.delivery(event)).toMatchObject({ attemptCount: 1 });

    gateway.clock.advance("1d");
    expect(await gateway.finished(event)).toMatchObject({ status: "succeeded" });
  });

  test.each([429, 503])("on %i holds the whole lane, for at most an hour", async (status) => {
    const { gateway, receiver, destination, event } = await sendOne([
      retryAfter(status, "7200"),
      200,
    ]);
    expect((await gateway.attempted(event)).attempts[0].decision).toContain("held for 1h");

    const other = await gateway.send();
    const { health } = await gateway.get(`/v1/destinations/${destination.id}`);
    expect(await gateway.delivery(other)).toMatchObject({
      attemptCount: 0,
      waitingFor: { kind: "hold", until: health.heldUntil },
    });

    gateway.clock.advance("1h");
    const { attempts } = await gateway.finished(other);
    expect(attempts[0].startedAt >= health.heldUntil).toBe(true);
    expect(receiver.arrivals).toHaveLength(2);
  });
});

test("a pause costs no attempts, and nothing expires in it", async () => {
  const retry = { ...SLOW, maxAge: "1h" };
  const { gateway, receiver, destination, event } = await sendOne([500, 200], { retry });
  await gateway.attempted(event);

  await gateway.post(`/v1/destinations/${destination.id}/pause`);
  const untried = await gateway.send();
  gateway.clock.advance("3d");
  const witness = await gateway.addDestination(await startReceiver(), { tenant: "other" });
  await gateway.finished(await gateway.post(`/v1/destinations/${witness.id}/test`));
  expect(await gateway.delivery(untried)).toMatchObject({ waitingFor: { kind: "paused" } });
  expect(receiver.arrivals).toHaveLength(1);

  await gateway.post(`/v1/destinations/${destination.id}/resume`);
  expect(await gateway.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 2 });
  expect(await gateway.finished(untried)).toMatchObject({ status: "succeeded", attemptCount: 1 });
});

test("attempts are logged at a level that fits their outcome", async () => {
  const { gateway } = await sendOne([500, 400], { retry: QUICK });

  await eventually(() => gateway.logs.length === 2);

  expect(gateway.logs).toMatchObject([
    { level: "info", attempt: 1, status: "pending" },
    { level: "warn", attempt: 2, status: "dead" },
  ]);
});

test("each recorded wait is the policy's backoff for the next number of the seeded generator", async () => {
  const gateway = await startGateway({ randomSeed: 7 });
  const retry = { base: "1h", jitter: "equal" };
  await gateway.addDestination(await startReceiver([500]), { retry });
  const random = seededRandom(7);

  for (let count = 0; count < 3; count += 1) {
    const { attempts } = await gateway.attempted(await gateway.send());
    const waitMs = Math.round(1_800_000 * (1 + random()));
    expect(attempts[0].decision).toContain(`retried in ${formatDuration(waitMs)}, by backoff`);
  }
});
