import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { openPortal } from "../support/portal.js";
import { HOST, startWithPublicReceiver } from "../support/public-receiver.js";
import { startReceiver } from "../support/receiver.js";

test("a URL set in the portal gets signed events over HTTPS, and only at a public, verified host", async () => {
  const { gateway, receiver, selfSigned } = await startWithPublicReceiver();
  const portal = await openPortal(gateway, "acme");
  const names = [];
  receiver.script = ({ response }) => {
    names.push(response.socket.servername);
    return 200;
  };

  const { secret } = await portal.post("/v1/destinations", {
    url: `https://${HOST}/orders?shop=1`,
    headers: { "X-Shop": "berlin" },
  });
  const event = await gateway.send('{"order":1042}', { tenant: "acme" });

  expect(await portal.finished(event)).toMatchObject({ status: "succeeded", attemptCount: 1 });
  const [{ path, headers, text }] = receiver.arrivals;
  expect([names, path]).toEqual([[HOST], "/orders?shop=1"]);
  expect(headers).toMatchObject({ host: HOST, "x-shop": "berlin", "webhook-id": event.id });
  expect(new Webhook(secret).verify(text, headers)).toEqual({ order: 1042 });

  async function errorAt(url, caller = portal) {
    const { id } = await caller.post("/v1/destinations", { url, tenant: "acme" });
    const { attempts } = await caller.attempted(await caller.post(`/v1/destinations/${id}/test`));
    return attempts[0].error;
  }
  expect(await errorAt("https://other.shop.example/")).toEqual({
    kind: "tls",
    message: expect.stringContaining("other.shop.example"),
  });
  expect(await errorAt(`https://${HOST}:8443/`)).toEqual({
    kind: "tls",
    message: expect.stringMatching(/self.signed/),
  });
  expect([receiver.arrivals.length, selfSigned.arrivals.length]).toEqual([1, 0]);

  // The operator's request leaves a connection open, which the portal's must not use.
  const intranet = await startReceiver();
  const url = `http://intranet.shop.example:${intranet.port}/`;
  expect(await errorAt(url, gateway)).toBeNull();
  expect(await errorAt(url)).toEqual({
    kind: "blocked",
    message:
      "intranet.shop.example is not a public address. Use a URL that the internet can reach.",
  });
  expect(intranet.arrivals).toHaveLength(1);
});
