import { gzipSync } from "node:zlib";
import { verify } from "@octokit/webhooks-methods";
import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { QUICK, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { addSource, signedByGitHub } from "../support/sources.js";

const PAYLOAD = '{"id": 1152921506151679043, "customer": {"name": "Zoë"}}';

test("the transformed body is signed, described, and the same on every attempt", async () => {
  const gateway = await startGateway();
  const { path, receiver, texts } = await addLane(gateway, [500, 200], {
    transform: {
      body: "{'text': 'Paid by ' + body.customer.name, 'id': body.id, 'at': event.time}",
    },
    signing: { preset: "github", secret: "old sender" },
    retry: QUICK,
  });
  const { secret } = await gateway.get(`${path}/secret`);

  const event = await gateway.send(gzipSync(PAYLOAD), {}, { "content-encoding": "gzip" });
  const { attempts } = await gateway.finished(event);
  const { createdAt } = await gateway.get(`/v1/events/${event.id}`);
  const expected = `{"text":"Paid by Zoë","id":1152921506151679043,"at":"${createdAt}"}`;
  expect(texts()).toEqual([expected, expected]);

  for (const [index, { text, headers }] of receiver.arrivals.entries()) {
    expect(new Webhook(secret).verify(text, headers).text).toBe("Paid by Zoë");
    expect(await verify("old sender", text, headers["x-hub-signature-256"])).toBe(true);
    expect(headers).not.toHaveProperty("content-encoding");
    expect(attempts[index].request).toEqual({ url: receiver.url, headers, body: expected });
  }

  await gateway.patch(path, { transform: { body: "body.id" } });
  const [first] = (await gateway.finished(event)).attempts;
  expect(first.request).toEqual({ ...attempts[0].request, body: null });
});

test("a failure is a dead letter that leaves the breaker alone, and can be corrected and replayed", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [200], {
    transform: { body: "body.name" },
    breaker: { failures: 2 },
  });

  const events = await gateway.sendMany(6, () => ({ body: PAYLOAD }));
  await gateway.drained();
  expect(await gateway.finished(events[5])).toMatchObject({
    reason: "expression",
    attempts: [
      {
        request: null,
        error: { kind: "expression", message: expect.stringMatching(/No such key: name/) },
      },
    ],
  });
  expect(await lane.health()).toMatchObject({ breaker: "closed", state: "failing" });
  expect(lane.receiver.sockets).toEqual([]);

  await gateway.patch(lane.path, {
    transform: { body: "'name=' + body.customer.name", contentType: "text/csv" },
  });
  await gateway.post("/v1/replays", { filter: { reason: "expression" } });
  const [{ text, headers }] = await lane.receiver.received(6);
  expect([text, headers["content-type"]]).toEqual(["name=Zoë", "text/csv"]);

  await gateway.patch(lane.path, { transform: null });
  await gateway.send(PAYLOAD);
  expect((await lane.receiver.received(7))[6].text).toBe(PAYLOAD);
  expect(JSON.stringify(await gateway.get("/v1/audit-log"))).not.toContain("body.customer");
});

test("a provider's headers can be read by a transform, and are not sent with its result", async () => {
  const gateway = await startGateway();
  const source = await addSource(gateway, "github");
  await gateway.patch(source.lane.path, { transform: { body: "headers['x-github-event']" } });

  await source.post("{}", { ...(await signedByGitHub("{}")), "x-github-event": "push" });
  const [{ text, headers }] = await source.lane.receiver.received();
  expect([text, headers["content-type"]]).toEqual(["push", "text/plain; charset=utf-8"]);
  expect(headers).not.toHaveProperty("x-hub-signature-256");
});
