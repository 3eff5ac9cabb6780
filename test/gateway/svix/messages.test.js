import { messageInRaw, Webhook } from "svix";
import { describe, expect, test } from "vitest";
import { sharedGateway } from "../../cli/remote/shared-gateway.js";
import { eventually } from "../../support/client.js";
import { connectTo } from "../../support/databases.js";
import { ended } from "../../support/dead-letters.js";
import { QUICK, SLOW, startGateway } from "../../support/gateway.js";
import { withKey } from "../../support/portal.js";
import { newApplication, pageBothWays, pagesOf, refusalOf, svixOf } from "./sdk.js";

const gateway = sharedGateway({ maxPayload: "2MB" });

const idsOf = ({ data }) => data.map(({ id }) => id);

/** An application whose endpoint retries as `retry` says. */
async function retrying(script, retry) {
  const made = await newApplication(gateway, script);
  await gateway.patch(`/v1/destinations/${made.endpoint.id}`, { retry });
  return made;
}

describe("creating messages", () => {
  test("a payload reaches the receiver, and is read back, with its key order and numbers", async () => {
    const { svix, app, endpoint, receiver } = await newApplication(gateway);
    const { key } = await svix.endpoint.getSecret(app, endpoint.id);
    const exact = '{"z":1.10, "2":12345678901234567890123,"1":-0,"e":1E400,"s":"\\u00e9"';
    const payloads = [`${exact}}`, `${exact},"long":"${"x".repeat(1_200_000)}"}`];

    for (const [index, payload] of payloads.entries()) {
      const body = `{"payload": ${payload} ,"eventType":"a","unknownField":[1]}`;
      const created = await gateway.request("POST", `/api/v1/app/${app}/msg`, body);
      const read = await gateway.request("GET", `/api/v1/app/${app}/msg/${created.body.id}`);
      expect(created.status).toBe(202);
      expect(String(created.bytes).includes(`"payload":${payload},`)).toBe(true);
      expect(read.bytes.equals(created.bytes)).toBe(true);

      const { text, headers } = (await receiver.received(index + 1))[index];
      expect(text === payload).toBe(true);
      new Webhook(key).verify(text, headers);
    }
  });

  test("a raw payload is sent under its content type, by default JSON, and is read back wrapped", async () => {
    const { svix, app, receiver } = await newApplication(gateway);
    const { id } = await svix.message.create(app, messageInRaw("a", "<paid/>", "text/xml"));

    expect(await receiver.received()).toMatchObject([
      { text: "<paid/>", headers: { "content-type": "text/xml" } },
    ]);
    expect((await svix.message.get(app, id)).payload).toEqual({ raw: "<paid/>" });

    await svix.message.create(app, messageInRaw("a", "paid=1"));
    expect((await receiver.received(2))[1]).toMatchObject({
      text: "paid=1",
      headers: { "content-type": "application/json" },
    });
  });

  test("a retry gets the first message, and another use of an eventId is a conflict", async () => {
    const { svix, app, send } = await newApplication(gateway);
    const named = await send({ eventId: "order-1" }, { idempotencyKey: "first" });
    const unnamed = await send({}, { idempotencyKey: "order-1" });

    expect(await send({ eventId: "order-1" }, { idempotencyKey: "first" })).toEqual(named);
    expect(await send({}, { idempotencyKey: "order-1" })).toEqual(unnamed);
    for (const again of [
      () => send({ eventId: "order-1" }),
      () => send({ payload: { a: 1 } }, { idempotencyKey: "order-1" }),
    ]) {
      expect(await refusalOf(again())).toMatchObject({ status: 409, code: "conflict" });
    }

    expect((await svix.message.list(app)).data).toEqual([unnamed, named]);
    expect(unnamed.eventId).toBeNull();
    expect(await svix.message.get(app, "order-1")).toEqual(named);
    expect(await gateway.get(`/v1/events/${named.id}`)).toMatchObject({
      idempotencyKey: "order-1",
    });
  });

  test("an endpoint gets only its types and channels", async () => {
    const fields = { filterTypes: ["a"], channels: ["eu", "us"] };
    const { svix, app, endpoint, send } = await newApplication(gateway, [200], fields);
    const wanted = await send({ eventType: "a", channels: ["eu", "asia"] });
    await send({ eventType: "a", channels: ["asia"] });
    await send({ eventType: "a" });
    await send({ eventType: "b", channels: ["eu"] });

    const attempted = await svix.messageAttempt.listAttemptedMessages(app, endpoint.id);
    expect(attempted.data).toMatchObject([wanted]);
  });

  test("an unknown application is not found, unless the message brings it along", async () => {
    const { message, application } = svixOf(gateway, (await withKey(gateway, "send")).apiKey.key);
    const input = { eventType: "a", payload: {} };
    expect(await refusalOf(message.create("new", input))).toMatchObject({ status: 404 });

    const bringing = () => message.create("new", { ...input, application: { name: "New" } });
    await Promise.all([bringing(), bringing(), bringing()]);
    expect(await gateway.get("/v1/tenants/new")).toMatchObject({ displayName: "New" });
    expect(await refusalOf(application.get("new"))).toMatchObject({ status: 403 });
  });

  test("what cannot be done as asked is refused, with the field", async () => {
    const { app, send } = await newApplication(gateway);
    for (const fields of [
      { deliverAt: new Date() },
      { payload: undefined },
      { eventType: "a b" },
    ]) {
      expect(await refusalOf(send(fields))).toMatchObject({
        status: 422,
        detail: [{ loc: ["body", Object.keys(fields)[0]] }],
      });
    }

    const broken = await gateway.request("POST", `/api/v1/app/${app}/msg`, '{"payload":{]}');
    expect(broken.body.detail).toMatchObject([{ msg: expect.stringContaining("not valid JSON") }]);
    const large = send({ payload: { text: "x".repeat(2_110_000) } });
    expect(await refusalOf(large)).toMatchObject({ status: 413 });
  });
});

describe("history", () => {
  test("every list pages both ways, and filters by type, channel and time", async () => {
    const { svix, app, endpoint, send, statsAre } = await newApplication(gateway);
    const messages = [];
    for (const eventType of "abcde") {
      const channels = eventType === "b" ? ["a_b"] : ["axb", "a_b2"];
      messages.unshift(await send({ eventType, channels, payload: { eventType } }));
      await statsAre({ success: messages.length });
    }
    const ids = messages.map(({ id }) => id);
    const { messageAttempt } = svix;

    for (const list of [
      (options) => svix.message.list(app, options),
      (options) => messageAttempt.listAttemptedMessages(app, endpoint.id, options),
    ]) {
      expect(await pageBothWays(list)).toEqual(pagesOf(ids));
      expect(idsOf(await list({ eventTypes: ["a", "e"] }))).toEqual([ids[0], ids[4]]);
      expect(idsOf(await list({ channel: "a_b" }))).toEqual([ids[3]]);
      const between = { after: messages[3].timestamp, before: messages[1].timestamp };
      expect((await list(between)).data).toMatchObject([messages[2]]);
      expect((await list({ withContent: false })).data[0].payload).toEqual({});
    }

    const attempts = (options) => messageAttempt.listByEndpoint(app, endpoint.id, options);
    const all = await attempts({ withMsg: true });
    expect(all.data.map(({ msg }) => msg)).toEqual(messages);
    expect(await pageBothWays(attempts)).toEqual(pagesOf(idsOf(all)));
    const between = { after: all.data[3].timestamp, before: all.data[1].timestamp };
    expect((await attempts(between)).data).toMatchObject([{ msgId: ids[2] }]);
    expect((await attempts({ channel: "a_b" })).data).toMatchObject([{ msgId: ids[3] }]);
  });

  test("a 4xx is retried, and each attempt is listed with its response", async () => {
    const script = [{ status: 404, body: "a card number" }, 500, 503, 400, 200];
    const { svix, app, endpoint, receiver, send, statsAre } = await retrying(script, QUICK);
    const { id } = await send();
    await statsAre({ success: 1 });

    const list = (options) => svix.messageAttempt.listByMsg(app, id, options);
    const all = await list({ endpointId: endpoint.id });
    expect(all.data.map((one) => [one.responseStatusCode, one.status])).toEqual([
      [200, 0],
      [400, 2],
      [503, 2],
      [500, 2],
      [404, 2],
    ]);
    expect(await pageBothWays(list)).toEqual(pagesOf(idsOf(all)));
    expect((await list({ status: 2, statusCodeClass: 500 })).data).toHaveLength(2);
    for (const older of ["attempt", `endpoint/${endpoint.id}/attempt`]) {
      expect(idsOf(await gateway.get(`/api/v1/app/${app}/msg/${id}/${older}/`))).toEqual(
        idsOf(all),
      );
    }

    const first = () => svix.messageAttempt.get(app, id, all.data[4].id);
    expect(await first()).toMatchObject({
      response: "a card number",
      url: receiver.url,
      triggerType: 0,
    });
    expect((await list({ withContent: false })).data[4].response).toBe("");
    await svix.messageAttempt.expungeContent(app, id, all.data[4].id);
    expect(await first()).toMatchObject({ response: "", responseStatusCode: 404 });

    const other = await send();
    const misplaced = svix.messageAttempt.get(app, other.id, all.data[4].id);
    expect(await refusalOf(misplaced)).toMatchObject({ status: 404 });
  });

  test("a message's endpoints are listed with its state at each", async () => {
    const { svix, app, endpoint, receiver, send, statsAre } = await retrying([500], SLOW);
    const ids = [endpoint.id];
    for (const uid of "abcd") {
      ids.push((await svix.endpoint.create(app, { url: receiver.url, uid, disabled: true })).id);
    }
    const { id } = await send();
    await statsAre({ sending: 1, pending: 0, fail: 0 });

    const list = (options) => svix.messageAttempt.listAttemptedDestinations(app, id, options);
    const all = await list();
    expect(idsOf(all).sort()).toEqual(ids.sort());
    expect(await pageBothWays(list)).toEqual(pagesOf(idsOf(all)));
    expect(all.data.find(({ disabled }) => !disabled)).toMatchObject({
      statusText: "sending",
      nextAttempt: expect.any(Date),
    });
  });
});

describe("sending again", () => {
  test("resend ends a backoff, repeats a success, and reaches an endpoint that came later", async () => {
    const { svix, app, endpoint, receiver, send, statsAre } = await retrying([500, 200], SLOW);
    const { id } = await send();
    await statsAre({ sending: 1 });
    const later = await svix.endpoint.create(app, { url: receiver.url });

    const attempts = async () => (await svix.messageAttempt.listByMsg(app, id)).data;
    for (const [index, target] of [endpoint, endpoint, later].entries()) {
      await svix.messageAttempt.resend(app, id, target.id);
      await eventually(async () => (await attempts()).length === index + 2);
    }
    expect((await attempts()).map(({ triggerType }) => triggerType)).toEqual([1, 1, 1, 0]);
  });

  test("recover sends what failed, as a task that can be followed", async () => {
    const { svix, app, endpoint, send, statsAre } = await retrying([500, 200], { maxAttempts: 1 });
    await send();
    await statsAre({ fail: 1 });
    await send();

    const task = await svix.endpoint.recover(app, endpoint.id, { since: new Date(0) });
    expect(task).toMatchObject({ task: "endpoint.recover", status: "running" });
    await statsAre({ success: 2, fail: 0 });
    await eventually(async () => (await svix.backgroundTask.get(task.id)).status === "finished");
  });

  test("recover's period is that in which messages were created, not given up on", async () => {
    const { svix, app, endpoint, receiver, send, statsAre } = await retrying([500], {
      maxAttempts: 1,
    });
    const messages = [];
    for (const fail of [1, 2, 3]) {
      messages.push(await send());
      await statsAre({ fail });
    }
    const [, wanted, next] = messages;
    await svix.messageAttempt.resend(app, wanted.id, endpoint.id);
    await receiver.received(4);
    await statsAre({ fail: 3 });

    const period = { since: wanted.timestamp, until: next.timestamp };
    const task = await svix.endpoint.recover(app, endpoint.id, period);
    expect(await gateway.get(`/v1/replays/${task.id}`)).toMatchObject({ total: 1 });
    expect((await receiver.received(5))[4].headers["svix-id"]).toBe(wanted.id);
  });

  test("replay-missing sends what came before the endpoint, and while it was disabled", async () => {
    const { svix, app, receiver, send } = await newApplication(gateway, [200], {
      filterTypes: ["z"],
    });
    const before = await send();
    const { id } = await svix.endpoint.create(app, { url: receiver.url });
    await svix.endpoint.patch(app, id, { disabled: true });
    const meanwhile = await send();
    await svix.endpoint.patch(app, id, { disabled: false });
    expect(await gateway.deliveries({ destinationId: id })).toMatchObject([{ reason: "disabled" }]);

    await svix.endpoint.replayMissing(app, id, { since: new Date(0) });
    const arrived = (await receiver.received(2)).map(({ headers }) => headers["svix-id"]);
    expect(arrived.sort()).toEqual([before.id, meanwhile.id]);
  });

  test("send-example sends the example of the type's schema", async () => {
    const { svix, app, endpoint, receiver } = await newApplication(gateway);
    const schemas = { 1: { examples: [{ total: 5 }] } };
    await svix.eventType.create({ name: "bill.paid", description: "", schemas });

    const sendExample = () =>
      svix.endpoint.sendExample(
        app,
        endpoint.id,
        { eventType: "bill.paid" },
        { idempotencyKey: "a" },
      );
    const message = await sendExample();
    expect(await sendExample()).toEqual(message);
    expect(message.payload).toEqual({ total: 5 });
    expect(await receiver.received()).toMatchObject([{ text: '{"total":5}' }]);
  });
});

describe("erasing payloads", () => {
  test("an expunged message keeps its history, and nothing can send it again", async () => {
    const { svix, app, endpoint, receiver, send, statsAre } = await retrying([500], SLOW);
    const { id } = await send({ payload: { card: "4".repeat(1_200_000) } });
    await statsAre({ sending: 1 });

    await svix.message.expungeContent(app, id);
    await statsAre({ sending: 0, canceled: 1 });
    expect((await svix.message.get(app, id)).payload).toEqual({ expired: true });
    expect((await svix.messageAttempt.listByMsg(app, id)).data).toHaveLength(1);
    expect((await gateway.request("GET", `/v1/events/${id}/payload`)).status).toBe(404);
    const [{ id: deliveryId }] = await gateway.deliveries({ eventId: id });
    const [{ request }] = (await gateway.get(`/v1/deliveries/${deliveryId}`)).attempts;
    expect(request.headers).not.toHaveProperty("content-length");
    const query = await connectTo(gateway.database);
    expect(await query("select id from reknock.large_payloads where event_id = $1", [id])).toEqual(
      [],
    );

    const later = await svix.endpoint.create(app, { url: receiver.url });
    for (const target of [endpoint, later]) {
      expect(await refusalOf(svix.messageAttempt.resend(app, id, target.id))).toMatchObject({
        status: 409,
      });
    }
    const backfill = { since: "2020-01-01", dryRun: true };
    expect(await gateway.post(`/v1/destinations/${later.id}/backfill`, backfill)).toEqual({
      total: 0,
    });
    const replay = await gateway.post("/v1/replays", {
      filter: { tenant: app, status: "cancelled" },
    });
    expect(await ended(gateway, replay)).toMatchObject({ replayed: 0, skipped: 1 });

    const log = await gateway.get(`/v1/audit-log?resourceId=${id}`);
    expect(log.data).toMatchObject([{ action: "event.erase-payload", tenant: app }]);
  });

  // Version 1 of the SDK has no method for this route.
  test("several are expunged at once, by id or eventId, and only in their application", async () => {
    const { svix, app, send } = await newApplication(gateway);
    const other = await newApplication(gateway);
    const payload = { card: 4 };
    const [{ id }, foreign] = [await send({ payload }), await other.send({ payload })];
    await send({ payload, eventId: "named" });
    await send({ payload });

    const ids = [id, id, "named", foreign.id];
    expect(await gateway.post(`/api/v1/app/${app}/msg/bulk-expunge`, { ids })).toEqual({
      results: { [id]: "expunged", named: "expunged", [foreign.id]: "not-found" },
    });
    const left = (await svix.message.list(app)).data.map((message) => message.payload);
    expect(left).toEqual([payload, { expired: true }, { expired: true }]);
    expect((await svix.message.get(other.app, foreign.id)).payload).toEqual(payload);
  });
});

test("a payload is erased when its own retention ends, and no other is", async () => {
  const own = await startGateway({ deadRetention: "1s" });
  const { svix, app, send, statsAre } = await newApplication(own);
  const payload = { kept: true };
  await send({ payload });
  await send({ payload, payloadRetentionPeriod: 1 });
  const { id } = await send({ payload, payloadRetentionHours: 2 });
  await statsAre({ success: 3 });

  own.clock.advance("3h");
  await eventually(async () => (await own.get(`/v1/events/${id}`)).payloadErased);
  const { data } = await svix.message.list(app);
  expect(data.map((message) => message.payload)).toEqual([{ expired: true }, payload, payload]);
});
