import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

test("a URL with a password stays as typed when it is read, written back and used", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const rest = `127.0.0.1:${receiver.port}/hooks?shop=o'neil`;
  const shown = await gateway.addDestination({ url: `http://ops:2024%23canary@${rest}` });

  await gateway.patch(`/v1/destinations/${shown.id}`, { url: shown.url });
  await gateway.send();

  const [{ path, headers }] = await receiver.received();
  expect(shown.url).toBe(`http://ops:********@${rest}`);
  expect(path).toBe("/hooks?shop=o'neil");
  expect(headers.authorization).toBe(`Basic ${btoa("ops:2024#canary")}`);
});

test("a URL whose password is not escaped is not saved, and the password is not repeated", async () => {
  const gateway = await startGateway();
  const url = "http://ops:2024#canary@receiver.test/";

  const { status, body } = await gateway.request("POST", "/v1/destinations", { url });

  expect([status, body.detail]).toEqual([400, expect.stringContaining("write # as %23")]);
  expect(JSON.stringify([body, gateway.logs])).not.toContain("canary");
});
