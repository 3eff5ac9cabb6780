import { expect, test } from "vitest";
import { SLOW, startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";

const summarise = ({ actions }) => actions.map(({ type, actor, scope }) => [type, actor, scope]);

test("a delivery lists what callers did to it, alone, in bulk or through its destination", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([500, 500, 400, 400, 400, 500]);
  const tenant = "acme";
  const destination = await gateway.addDestination(receiver, { tenant, retry: SLOW });
  const portal = await openPortal(gateway, tenant);
  const event = await gateway.send("{}", { tenant });
  const { id, actions } = await gateway.attempted(event);
  expect(actions).toEqual([]);

  async function act(client, path, body, attempts = 0) {
    gateway.clock.advance("1s");
    const answer = await client.post(`/v1/${path}`, body);
    await gateway.attempted(event, attempts);
    return answer;
  }
  const retryAll = `destinations/${destination.id}/retry`;
  await act(gateway, `deliveries/${id}/retry`, undefined, 2);
  await act(gateway, retryAll, undefined, 3);
  // The delivery is dead now, so this retry does not reach it.
  await act(gateway, retryAll);
  const own = await act(portal, "replays", { filter: {} }, 4);
  const operators = await act(gateway, "replays", { filter: {} }, 5);
  await act(gateway, "deliveries/cancel", { filter: { status: "dead" } });
  await act(portal, `deliveries/${id}/replay`, undefined, 6);
  await act(gateway, `deliveries/${id}/cancel`);
  await act(gateway, `deliveries/${id}/replay`, undefined, 7);
  gateway.clock.advance("1s");
  await gateway.request("DELETE", `/v1/destinations/${destination.id}`);

  const delivery = await gateway.finished(event);
  expect(summarise(delivery)).toEqual([
    ["retry", "operator", "delivery"],
    ["retry", "operator", "destination"],
    ["replay", "portal", "bulk"],
    ["replay", "operator", "bulk"],
    ["discard", "operator", "bulk"],
    ["replay", "portal", "delivery"],
    ["cancel", "operator", "delivery"],
    ["replay", "operator", "delivery"],
    ["cancel", "operator", "destination"],
  ]);
  const replayIds = (seen) => seen.actions.flatMap(({ replayId }) => replayId ?? []);
  expect(replayIds(delivery)).toEqual([own.id, operators.id]);
  expect(replayIds(await portal.delivery(event))).toEqual([own.id]);
});

test("so does one that was made for a stored event, and then cancelled by a job", async () => {
  const gateway = await startGateway();
  const event = await gateway.send();
  const { id } = await gateway.addDestination(await startReceiver(), { status: "paused" });

  await gateway.post(`/v1/events/${event.id}/deliveries`, { destinationId: id });
  await gateway.post("/v1/jobs", { kind: "cancel", filter: { status: "pending" } });

  expect(summarise(await gateway.finished(event))).toEqual([
    ["send", "operator", "delivery"],
    ["cancel", "operator", "bulk"],
  ]);
});
