import { expect, test } from "vitest";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";

test("a portal ends a backoff, but not a Retry-After or an open breaker", async () => {
  const gateway = await startGateway();
  const portal = await openPortal(gateway, "acme");
  async function failOnce(type, answer, fields) {
    const own = { tenant: "acme", eventTypes: [type], retry: SLOW, ...fields };
    const lane = await addLane(gateway, [answer, 200], own);
    const event = await gateway.send("{}", { tenant: "acme", type });
    const { id } = await gateway.attempted(event);
    return { lane, event, retry: () => portal.post(`/v1/deliveries/${id}/retry`) };
  }
  const breaker = { failures: 1, cooldown: "1h", maxCooldown: "1h" };
  const backingOff = await failOnce("a", 500);
  const asked = await failOnce("b", { status: 500, headers: { "retry-after": "3600" } });
  const broken = await failOnce("c", 503, { breaker });

  await backingOff.retry();
  await expect(asked.retry()).rejects.toThrow(/409 .*Retry-After\. That wait ends at 2/);
  await broken.retry();
  await waitForDispatch(gateway);

  expect((await portal.finished(backingOff.event)).status).toBe("succeeded");
  expect((await portal.delivery(broken.event)).waitingFor.kind).toBe("breaker");
  expect([asked.lane.texts(), broken.lane.texts()]).toEqual([["{}"], ["{}"]]);
});
