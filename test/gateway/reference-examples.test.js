import { expect, test } from "vitest";
import { findExampleId } from "../../web/reference/example-ids.ts";
import { operationsOf } from "../openapi/operations.js";
import { clientOf, eventually, KEY } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { addDeadLetters } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";

/** Sent first and in this order, because each needs what an earlier one made or changed. */
const FIRST = `
  putTenant putEventType createKey createDestination putDestination createSource putSource createPortalLink
  sendEvent deliverEvent testDestination retryDelivery cancelDelivery replayDelivery
  createReplay cancelReplay createJob cancelJob`
  .trim()
  .split(/\s+/);

function inOrder(operations) {
  const rank = ({ operationId, method }) =>
    FIRST.includes(operationId)
      ? FIRST.indexOf(operationId)
      : FIRST.length + Number(method === "DELETE") + Number(operationId === "deleteTenant");
  return operations.toSorted((a, b) => rank(a) - rank(b));
}

/** The requests that "Try it out" makes of an operation's examples. */
async function requestsOf({ method, path, parameters, requestBody }, { url }, token) {
  const query = new URLSearchParams();
  let target = path;
  for (const { name, in: place, example, "x-example-from": lookup } of parameters) {
    if (place === "query" && example !== undefined) query.set(name, example);
    if (place !== "path") continue;

    const id = lookup ? await findExampleId(url, token, lookup) : example;
    expect(id, `an id for ${method} ${path}`).toEqual(expect.any(String));
    target = target.replace(`{${name}}`, id);
  }

  const examples = requestBody?.content["application/json"].examples ?? { "No body": {} };
  return Object.values(examples).map(({ value }) => [method, `${target}?${query}`, value]);
}

/** The examples' few events take no time, so their work is put back to where it can be cancelled. */
async function keepRunning(gateway, table) {
  const query = await connectTo(gateway.database);
  const running = `select id from reknock.${table} where status = 'running'`;
  await eventually(async () => (await query(running)).length === 0);
  await query(`update reknock.${table} set status = 'running', next_step_at = 9999999999999`);
}

const attempted = (gateway) =>
  eventually(async () => (await gateway.deliveries()).every(({ attemptCount }) => attemptCount));

const BEFORE = {
  retryDelivery: attempted,
  cancelDelivery: (gateway) =>
    eventually(async () => {
      const ids = (await gateway.deliveries({ status: "pending" })).map(({ id }) => id);
      const details = await Promise.all(ids.map((id) => gateway.get(`/v1/deliveries/${id}`)));
      return details.every(({ waitingFor }) => waitingFor.kind === "backoff");
    }),
  async replayDelivery(gateway) {
    // A portal token cannot cancel, so its test event is ended for it.
    await gateway.post("/v1/deliveries/cancel", {
      filter: { status: "pending", eventType: "reknock.test" },
    });
  },
  cancelReplay: (gateway) => keepRunning(gateway, "bulk_replays"),
  cancelJob: (gateway) => keepRunning(gateway, "bulk_jobs"),
};

test.each(["operator", "portal"])(
  "every example for the %s works, and leaves the rest of the gateway alone",
  async (audience) => {
    const destinationDefaults = { retry: SLOW };
    const gateway = await startGateway({ destinationDefaults });
    const { id, receiver } = await addDeadLetters(gateway, "acme", 2, {
      fields: { eventTypes: ["thing.*"] },
    });
    const inUse = async () => {
      const { health: _, ...destination } = await gateway.get(`/v1/destinations/${id}`);
      const secret = await gateway.get(`/v1/destinations/${id}/secret`);
      return [destination, secret, await gateway.deliveries({ destinationId: id })];
    };
    if (audience === "portal") await gateway.put("/v1/event-types/example.order.paid");
    const before = await inUse();
    const token = audience === "portal" ? (await openPortal(gateway, "acme")).link.token : KEY;
    const caller = clientOf(gateway.url, token);
    const document = await gateway.get(`/openapi.json?audience=${audience}`);

    for (const operation of inOrder(operationsOf(document))) {
      await BEFORE[operation.operationId]?.(gateway);
      for (const request of await requestsOf(operation, gateway, token)) {
        const url = request[2]?.url;
        if (url) expect(new URL(url).hostname).toMatch(/\.invalid$/);
        const { status, bytes } = await caller.request(...request);

        const exchange = `${JSON.stringify(request)} got ${bytes}`;
        expect(Object.keys(operation.responses), exchange).toContain(String(status));
      }
    }

    expect(await inUse()).toEqual(before);
    expect(receiver.arrivals).toEqual([]);
  },
);
