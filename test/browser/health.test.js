import { expect, test } from "vitest";
import { connectTo, insertInOutbox } from "../support/databases.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { HANG } from "../support/receiver.js";
import { addSource } from "../support/sources.js";
import { card, expectText, seriousFindings, withBrowser } from "./support/browser.js";

const open = withBrowser();

test("the overview and the portal name each trouble, since when, why and how many wait", async () => {
  const gateway = await startGateway();
  const tenant = "acme";
  await addLane(gateway, [404], { tenant, description: "Shop" });
  await addLane(gateway, [500], { tenant, description: "Billing", breaker: false, retry: SLOW });
  const hanging = await addLane(gateway, [HANG], { description: "Warehouse", timeout: "5m" });
  await gateway.sendMany(3, () => ({ tenant }));
  await gateway.send();
  await hanging.receiver.received();
  gateway.clock.advance("5s");

  const source = await addSource(gateway, "github");
  for (const body of ["1", "2", "3"]) await source.post(body);
  await gateway.post("/v1/sources", { name: "CRM", provider: "none" });
  await insertInOutbox(await connectTo(gateway.database), { type: "not a type" });

  const page = await open(gateway);
  const row = (within, name) =>
    card(within, "Needs attention").getByRole("listitem").filter({ hasText: name }).first();
  await expectText(row(page, "Shop"), /Since .+: The last 3 attempts failed\. .* 404 Not Found/);
  await expectText(row(page, "Billing"), /answered 500 .* 3 deliveries waiting/);
  await expectText(row(page, "Warehouse"), /no answer for .* 1 delivery waiting/);
  await expectText(row(page, "github"), /refused every request since .* could not be verified/);
  await expectText(row(page, "CRM"), /No destination subscribes/);
  await expectText(row(page, "Outbox"), "1 row set aside");
  expect(await seriousFindings(page)).toEqual([]);

  const portal = await open(gateway, { token: (await openPortal(gateway, tenant)).link.token });
  await expectText(row(portal, "Shop"), /404 Not Found/);
  await expectText(row(portal, "Billing"), "Failing");
  expect(await card(portal, "Needs attention").textContent()).not.toMatch(/Warehouse|CRM|Outbox/);
});

test("a slow or failed answer is shown, withdraws 'All is well', and freezes nothing", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [200, 500], { retry: SLOW, description: "Shop" });
  await gateway.finished(await gateway.send());
  const page = await open(gateway);
  await expectText(page, "All is well");

  const held = new Promise((hold) => page.route("**/v1/status", hold, { times: 1 }));
  await expectText(page, "The server is slow to answer");
  await expectText(page, "Not known");
  expect(await page.getByText("All is well").count()).toBe(0);

  await gateway.attempted(await gateway.send());
  await expectText(card(page, "Needs attention"), "Degraded");
  await (await held).continue();
  await gateway.post(`${lane.path}/pause`);
  await expectText(page.getByRole("link", { name: /^Paused/ }), /^1$/);

  await page.route("**/v1/**", (route) => route.fulfill({ status: 404, body: "No backend" }));
  await expectText(page, "This page could not be refreshed");
  await page.unroute("**/v1/**");
  await page.getByText("may be out of date").waitFor({ state: "detached" });
});
