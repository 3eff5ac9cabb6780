import { once } from "node:events";
import { connect, createServer } from "node:net";
import { Webhook } from "standardwebhooks";
import Stripe from "stripe";
import { expect, onTestFinished, test } from "vitest";
import { followEvents } from "../../../src/cli/remote/forward/new-events.ts";
import { createClient } from "../../../src/client/index.ts";
import { eventually, KEY } from "../../support/client.js";
import { startGateway } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";
import { addSource, SECRET } from "../../support/sources.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();

/** Relays connections to a loopback URL, until `cut()` and again from `mend()`. */
async function startLink(url) {
  const { port: targetPort, pathname } = new URL(url);
  const sockets = new Set();
  const server = createServer((near) => {
    const far = connect(targetPort, "127.0.0.1");
    for (const socket of [near, far]) sockets.add(socket.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();

  function cut() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  onTestFinished(cut);
  const mend = () => once(server.listen(port, "127.0.0.1"), "listening");
  return { address: `127.0.0.1:${port}${pathname}`, cut, mend };
}

test("forward delivers each new event once, in order, across outages on both sides", async () => {
  const source = await addSource(gateway, "stripe");
  const local = await startReceiver([200, { status: 500, body: "no\n\u001b[2Jluck" }, 200]);
  const [toGateway, toLocal] = [await startLink(gateway.url), await startLink(local.url)];
  async function send(id, note = "") {
    const payload = JSON.stringify({ id, type: "invoice.paid", note });
    const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret: SECRET });
    const headers = { "stripe-signature": signature, "content-type": "application/json" };
    return (await source.post(payload, headers)).body.id;
  }
  await gateway.finished({ id: await send("earlier") });

  const program = gateway.start(
    `forward --source ${source.id} --to ${toLocal.address} --url http://${toGateway.address}`,
  );
  const noted = (text) => eventually(() => program.stderr.includes(text));
  await noted("Forwarding");
  const ids = [await send("one", "☃".repeat(500_000))];
  await gateway.send("{}");
  await program.printed(new RegExp(ids[0]));

  toGateway.cut();
  await noted("Trying again");
  ids.push(await send("two"), await send("three"));
  toLocal.cut();
  await toGateway.mend();
  await noted("Nothing listens");
  await toLocal.mend();
  await program.printed(new RegExp(ids[2]));

  expect(program.stdout.trimEnd().split("\n")).toEqual([
    expect.stringMatching(`  200  \\d+ ms  invoice.paid  ${ids[0]}`),
    expect.stringMatching(`  500  .*${ids[1]}  no .u001b.2Jluck$`),
    expect.stringMatching(`  200  .*${ids[2]}`),
  ]);
  expect(local.arrivals.map(({ headers }) => headers["webhook-id"])).toEqual(ids);

  const [{ text, headers }] = local.arrivals;
  const [secret] = /whsec_\S+/.exec(program.stderr);
  expect(new Webhook(secret).verify(text, headers).id).toBe("one");
  expect(Stripe.webhooks.constructEvent(text, headers["stripe-signature"], SECRET).id).toBe("one");

  const real = await source.lane.receiver.received(4);
  const same = real.find((arrival) => arrival.headers["webhook-id"] === ids[0]);
  const fixed = (all) =>
    Object.entries(all).filter(([name]) => !/host|connection|signature|stamp/.test(name));
  expect(fixed(headers).sort()).toEqual(fixed(same.headers).sort());
  expect(await gateway.deliveries({ destinationId: source.lane.id })).toHaveLength(4);
});

test("an event that is committed well behind a newer one is still found", async () => {
  const { url, clock, send } = await startGateway({ role: "api" });
  const since = new Date(clock() - 60_000).toISOString();
  const events = followEvents(createClient({ url, apiKey: KEY }), { source: "api" }, since);

  const newer = await send("{}");
  expect((await events.next()).value.id).toBe(newer.id);
  clock.rewind("20s");
  const stalled = await send("{}");
  expect((await events.next()).value.id).toBe(stalled.id);
});

test("forward says at once what is wrong with its source, key, URL or secret", async () => {
  const { key } = await gateway.post("/v1/keys", { name: "reader", scope: "read" });
  const to = `--to ${(await startReceiver()).url}`;

  for (const [flags, env, code, text] of [
    [`--source missing ${to}`, {}, 5, 'no source "missing"'],
    [`--source api ${to}`, { REKNOCK_API_KEY: key }, 4, "needs an admin key"],
    ["--source api --to /hooks", {}, 1, "http or https URL"],
    [`--source api ${to} --secret plain`, {}, 1, "whsec_"],
  ]) {
    const result = await gateway.reknock(`forward ${flags}`, { env });
    expect(result).toMatchObject({ code, stderr: expect.stringContaining(text) });
  }
});
