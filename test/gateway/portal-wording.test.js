import { expect, test } from "vitest";
import { clientOf } from "../support/client.js";
import { connectTo } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";

const OPERATOR_WORDS = /--allow-network|127\.0\.0\.2|maxAttempts|maxAge|alsoRetry|POST \/v1/;

test("a tenant is not told of flags, settings or private addresses", async () => {
  const gateway = await startGateway({
    resolve: async () => [{ address: "127.0.0.2", family: 4 }],
  });
  const portal = await openPortal(gateway, "default");
  const body = "maxAttempts (maxAttempts is 1)";
  await gateway.addDestination({ url: "http://private.test/" });
  await gateway.addDestination(await startReceiver([404]));
  await gateway.addDestination(await startReceiver([500]), { retry: { ...SLOW, maxAge: "1m" } });
  await gateway.addDestination(await startReceiver([{ status: 500, body }]), {
    retry: { maxAttempts: 1 },
  });
  await gateway.send();
  await gateway.drained();

  const responses = [];
  for (const { id, destinationId } of await gateway.deliveries()) {
    const [own] = (await gateway.get(`/v1/deliveries/${id}`)).attempts;
    const [{ decision, error, responseBody }] = (await portal.get(`/v1/deliveries/${id}`)).attempts;
    const lane = await portal.get(`/v1/destinations/${destinationId}/lane`);
    const { health } = await portal.get(`/v1/destinations/${destinationId}`);
    await portal.request("DELETE", `/v1/destinations/${destinationId}`);
    const refusal = (await portal.request("POST", `/v1/deliveries/${id}/replay`)).body;

    expect(JSON.stringify([own.decision, own.error])).toMatch(OPERATOR_WORDS);
    expect(JSON.stringify([decision, error, lane, health, refusal])).not.toMatch(OPERATOR_WORDS);
    responses.push(responseBody);
  }
  expect(responses).toContain(body);
});

test("a tenant is not told to make an API key, nor why the database failed", async () => {
  const gateway = await startGateway({ role: "api" });
  const portal = await openPortal(gateway, "acme");

  const cutShort = clientOf(gateway.url, portal.link.token.slice(0, -1));
  await expect(cutShort.get("/v1/caller")).rejects.toThrow("This portal link is incomplete");

  await (await connectTo(gateway.database))("alter table reknock.portal_tokens rename to missing");
  await expect(portal.get("/v1/caller")).rejects.toThrow("The service cannot do this just now");
});
