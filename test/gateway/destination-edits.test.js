import { expect, test } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { KEY } from "../support/client.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

const url = "http://127.0.0.1:9/hooks";

test("a mask that was partly edited is refused, and the stored secret stays", async () => {
  const [gateway, receiver] = [await startGateway(), await startReceiver()];
  const withPassword = (password) => receiver.url.replace("//", `//ops:${password}@`);
  const headers = { "X-Token": "real", "X-Stars": "a****b" };
  const { id } = await gateway.addDestination({ url: withPassword("pw") }, { headers });
  const path = `/v1/destinations/${id}`;

  for (const value of ["*******", "*********", "**", "********x", "Bearer ********", "***x****"]) {
    await expect(gateway.patch(path, { headers: { "x-token": value } })).rejects.toThrow(
      "headers.x-token has part of a mask",
    );
  }
  await expect(gateway.patch(path, { url: withPassword("*******") })).rejects.toThrow(
    "The password in url has part of a mask",
  );
  await expect(
    gateway.patch(path, { headers: { "X-Token": "a", "x-token": "b" } }),
  ).rejects.toThrow("must not name one header twice");
  await gateway.patch(path, { headers: { "X-Stars": "a****b", Accept: "*/*", "If-Match": "*" } });

  await gateway.finished(await gateway.send());
  expect(receiver.arrivals[0].headers).toMatchObject({
    "x-token": "real",
    "x-stars": "a****b",
    authorization: `Basic ${btoa("ops:pw")}`,
  });
});

test('"never" and "unlimited" lift a limit that null would restore', async () => {
  const destinationDefaults = { limits: { perSecond: 5 } };
  const gateway = await startGateway({ role: "api", destinationDefaults });
  const unlimited = (never, noRate) => ({
    retry: { maxAge: never },
    breaker: { disableAfter: never },
    limits: { perSecond: noRate },
  });
  const [words, nulls] = [unlimited("never", "unlimited"), unlimited(null, null)];

  const created = await gateway.addDestination({ url }, words);
  const path = `/v1/destinations/${created.id}`;
  expect(created).toMatchObject(nulls);
  expect(await gateway.patch(path, nulls)).toMatchObject({
    retry: { maxAge: "24h" },
    limits: { perSecond: 5 },
  });
  await gateway.patch(path, words);
  expect(await gateway.patch(path, { description: "other" })).toMatchObject(nulls);
  expect(await gateway.get(`${path}/settings`)).toEqual({
    own: nulls,
    defaults: destinationDefaults,
  });
});

test("a refusal lists the wrong fields, for a form to show", async () => {
  const gateway = await startGateway({ role: "api" });
  const { destinations } = createClient({ url: gateway.url, apiKey: KEY });

  const input = { url, eventTypes: ["a", "b c"], headers: { Host: "x" }, retry: { maxAge: "0s" } };
  const error = await destinations.create(input).catch((thrown) => thrown);

  expect(error.fieldErrors).toEqual([
    { path: ["eventTypes", 1], message: expect.stringMatching(/^must be an exact type/) },
    { path: ["headers", "Host"], message: "is set by the gateway; remove it" },
    { path: ["retry", "maxAge"], message: "must be from 1ms to 365d" },
  ]);
});

test("a portal link is refused for a tenant with a stray space, unless that is its name", async () => {
  const gateway = await startGateway({ role: "api" });
  await gateway.addDestination({ url }, { tenant: "acme" });
  const create = () => gateway.post("/v1/portal-links", { tenant: "acme " });

  await expect(create()).rejects.toThrow('"acme " starts or ends with a space');
  await gateway.addDestination({ url }, { tenant: "acme " });
  expect(await create()).toMatchObject({ tenant: "acme " });
});
