import { expect, test } from "vitest";
import { resolveNothing } from "../openapi/operations.js";
import { KEY } from "../support/client.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { expectText, seriousFindings, withBrowser } from "./support/browser.js";
import { execute, filledWith, tryOut } from "./support/reference.js";

const open = withBrowser();

/** What Swagger UI's forms and answers break when they are left as they come. */
const RULES = ["label", "select-name", "scrollable-region-focusable"];

test("Try it out sends working examples with real ids, and offers to change only its own", {
  timeout: 120_000,
}, async () => {
  const gateway = await startGateway({ resolve: resolveNothing });
  const inUse = await gateway.addDestination(await startReceiver());
  const page = await open(gateway, { route: "/reference" });

  const pausing = await tryOut(page, "pauseDestination");
  const reading = await tryOut(page, "getDestination");
  await filledWith(reading, inUse.id);
  expect(await execute(reading)).toMatchObject({ status: 200, body: { id: inUse.id } });
  expect(await pausing.locator("input").inputValue()).toBe("");

  const created = await execute(await tryOut(page, "createDestination"));
  expect(created).toMatchObject({ status: 201, body: { id: "example-shop" } });

  await filledWith(pausing, "example-shop");
  expect(await execute(pausing)).toMatchObject({ body: { id: "example-shop", status: "paused" } });

  const sending = await tryOut(page, "sendEvent");
  expect(await execute(sending)).toMatchObject({ status: 202, body: { deliveries: 1 } });
  await expectText(sending, "Bearer YOUR_KEY");
  expect(await page.content()).not.toContain(KEY);
  expect(await seriousFindings(page, RULES)).toEqual([]);

  // An id that was typed stays, though the page looks for ids again after each request.
  await reading.locator("input").fill("typed");
  await execute(await tryOut(page, "listDeliveries"));
  expect(await reading.locator("input").inputValue()).toBe("typed");
});

test("the portal's reference has only the customer's routes, and tries them with its token", async () => {
  const gateway = await startGateway({ resolve: resolveNothing });
  const { token } = await gateway.post("/v1/portal-links", { tenant: "acme" });
  const page = await open(gateway, { token, route: "/reference" });

  const created = await execute(await tryOut(page, "createDestination"));

  expect(created).toMatchObject({ status: 201, body: { tenant: "acme" } });
  await filledWith(await tryOut(page, "testDestination"), created.body.id);
  expect(await page.locator("#reference").textContent()).not.toMatch(
    /sources\b.*source|portal-links|jobs|purge|metrics|Send an event|admin/,
  );
});
