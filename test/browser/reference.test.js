import { expect, test } from "vitest";
import { KEY } from "../support/client.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { withBrowser } from "./support/browser.js";
import { execute, filledWith, tryOut } from "./support/reference.js";

const open = withBrowser();

test("Try it out sends working examples with real ids, and offers to change only its own", {
  timeout: 120_000,
}, async () => {
  const gateway = await startGateway();
  await gateway.addDestination(await startReceiver());
  const page = await open(gateway, { route: "/reference" });

  const pausing = await tryOut(page, "pauseDestination");
  const creating = await tryOut(page, "createDestination");
  expect(await pausing.locator("input").inputValue()).toBe("");
  expect(await execute(creating)).toMatchObject({ status: 201, body: { id: "example-shop" } });

  await filledWith(pausing, "example-shop");
  expect(await execute(pausing)).toMatchObject({ body: { id: "example-shop", status: "paused" } });

  const sending = await tryOut(page, "sendEvent");
  expect(await execute(sending)).toMatchObject({ status: 202, body: { deliveries: 1 } });
  expect(await sending.locator("textarea").getAttribute("aria-label")).toBe("Request body");

  const shown = await sending.textContent();
  expect(shown).toContain("Bearer YOUR_KEY");
  expect(shown).not.toContain(KEY);
});

test("the portal's reference has only the customer's routes, and tries them with its token", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const { id } = await gateway.addDestination(receiver, { tenant: "acme" });
  await gateway.addDestination(receiver, { tenant: "globex" });
  const { token } = await gateway.post("/v1/portal-links", { tenant: "acme" });
  const page = await open(gateway, { token, route: "/reference" });

  const reading = await tryOut(page, "getDestination");
  await filledWith(reading, id);

  expect(await execute(reading)).toMatchObject({ status: 200, body: { id } });
  expect(await page.locator("#reference").textContent()).not.toMatch(
    /v1.*\/(sources|portal-links|jobs)|purge|metrics|Send an event|admin/,
  );
});
