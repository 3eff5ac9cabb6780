import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { button, confirm, expectText, link, withBrowser } from "./support/browser.js";

const open = withBrowser();

test("an operator signs a customer up, makes and revokes a key, reads the log and erases them", async () => {
  const gateway = await startGateway();
  const page = await open(gateway, { route: "/tenants" });
  const name = "shop/<b>50%";

  await button(page, "New tenant").click();
  await page.getByLabel("Name", { exact: true }).fill(` ${name} `);
  await page.getByLabel("Retention").fill("7");
  await button(page, "Create").click();
  await expectText(page, "Retention must be a duration");
  await confirm(page, "Create", { Retention: "7d", "Events a second": "100" });
  await expectText(page, "No destinations");
  expect((await gateway.get("/v1/tenants")).data).toMatchObject([
    { name, limits: { eventsPerSecond: 100 } },
  ]);

  const path = `/v1/tenants/${encodeURIComponent(name)}`;
  await button(page, "Edit").click();
  await gateway.patch(path, { retention: "forever" });
  await confirm(page, "Save", { Destinations: "5", Alias: "acme-eu " });
  expect(await gateway.get(path)).toMatchObject({
    alias: "acme-eu",
    retention: "forever",
    limits: { destinations: 5 },
  });

  await link(page, "Keys").click();
  await button(page, "New key").click();
  await page.getByLabel("Name", { exact: true }).fill("Billing");
  await page.getByRole("dialog").getByLabel("Tenant").fill("shpo");
  await expectText(page, "There is no tenant “shpo”");
  await page.getByRole("dialog").getByLabel("Tenant").fill(name);
  await button(page, "Create").dblclick();
  await expectText(page, /rk_[0-9a-f]{48}/);
  await button(page, "Close").click();
  await button(page, "Revoke").click();
  await confirm(page, "Revoke");
  expect((await gateway.get("/v1/keys")).data).toMatchObject([
    { tenant: name, revokedAt: expect.any(String) },
  ]);

  await link(page, "Audit log").click();
  await page.getByRole("heading", { name: "key.revoke" }).waitFor();

  await link(page, "Tenants").click();
  await link(page, name).click();
  await button(page, "Erase").click();
  await confirm(page, "Erase", { "Type its name to confirm": name });
  await expectText(page, "No tenants yet");
});

test("a customer subscribes from the catalogue and to its own alerts, and sends an example", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [200], { tenant: "acme" });
  await gateway.put("/v1/event-types/old.type", { archived: true });
  const admin = await open(gateway, { route: "/event-types" });
  await button(admin, "New event type").click();
  await confirm(admin, "Create", { Name: "invoice.paid", Example: "{}" });
  await admin.getByRole("heading", { name: "invoice.paid" }).waitFor();

  await button(admin, "Edit").first().click();
  await gateway.put("/v1/event-types/invoice.paid", { example: '{"invoice":42}' });
  await confirm(admin, "Save", { Description: "Paid in full" });

  const { token } = (await openPortal(gateway, "acme")).link;
  const page = await open(gateway, { token, route: "/event-types" });
  await expectText(page, "Paid in full");
  expect(await page.getByText("old.type").count()).toBe(0);

  await link(page, "Destinations").click();
  await page.getByRole("table").getByRole("link").click();
  await button(page, "Edit").click();
  await page.getByRole("checkbox", { name: "invoice.paid" }).check();
  await page.getByRole("checkbox", { name: "Alerts" }).check();
  await expectText(page, "apply to alerts too");
  await confirm(page, "Save");
  expect(await gateway.get(lane.path)).toMatchObject({
    eventTypes: ["invoice.paid"],
    sources: ["api", "system:tenant"],
  });

  await button(page, "Send an example").click();
  await confirm(page, "Send");
  expect(await eventually(() => lane.texts()[0])).toBe('{"invoice":42}');
});
