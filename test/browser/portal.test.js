import { expect, test } from "vitest";
import { startGateway, startProcess } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { button, confirm, expectText, link, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

/** Two tenants, each with a destination and a dead letter. */
async function startWithTenants() {
  const [gateway, receiver] = [await startGateway(), await startReceiver([400])];
  const tenants = {};
  for (const tenant of ["ours", "theirs"]) {
    await gateway.addDestination(receiver, { tenant, description: `Shop of ${tenant}` });
    tenants[tenant] = await gateway.finished(
      await gateway.send("{}", { tenant, type: `${tenant}.paid` }),
    );
  }
  receiver.script = [200];
  return { gateway, ...tenants };
}

test("a tenant sees and replays its own webhooks, and nobody else's", async () => {
  const { gateway, theirs } = await startWithTenants();
  const page = await open(gateway, { route: "/portal-links" });
  await button(page, "New portal link").click();
  await confirm(page, "Create", { Tenant: "ours" });

  // Open the link in the same tab, so that any data left over from the admin key would show.
  await page.goto(await page.getByText("#token=").textContent());
  await expectText(page, "Link expires");
  expect(page.url()).toBe(`${gateway.url}/#/`);

  for (const route of ["/destinations", "/deliveries", "/events", "/dead-letters"]) {
    await visit(page, route);
    await page.locator(`nav [href="#${route}"][aria-current]`).waitFor();
    await expectText(page.getByRole("main"), /Shop of ours|ours\.paid/);
    expect(await page.locator("body").innerText()).not.toMatch(
      /theirs|Sources|Portal links|Discard/,
    );
  }
  await button(page, "Replay all").click();
  await confirm(page, "Replay 1");
  await expectText(page, "No dead letters");
  expect(await gateway.deliveries({ status: "dead" })).toMatchObject([{ id: theirs.id }]);

  await visit(page, `/deliveries/${theirs.id}`);
  await expectText(page.getByRole("alert"), /no delivery/i);
});

test("a tenant cannot use a private address, lift the operator's pause, or outlast its link", async () => {
  const { gateway, ours } = await startWithTenants();
  await gateway.post(`/v1/destinations/${ours.destinationId}/pause`);
  const { id, token } = await gateway.post("/v1/portal-links", { tenant: "ours" });
  const page = await open(gateway, { token, route: `/destinations/${ours.destinationId}` });

  await expectText(page, "Only the operator can lift this pause");
  expect(await button(page, "Resume").or(link(page, "Edit policy")).count()).toBe(0);

  await button(page, "Edit").click();
  await confirm(page, "Save", { Description: "Renamed" });
  await button(page, "Edit").click();
  await page.getByLabel("URL").fill(`${gateway.url}/other`);
  await button(page, "Save").click();
  await expectText(page.getByRole("alert"), /public|private|loopback/);

  await gateway.request("DELETE", `/v1/portal-links/${id}`);
  await expectText(page, "expired or was revoked");
  expect(await page.locator("body").innerText()).not.toContain("Renamed");
  await page.reload();
  await expectText(page, "This link no longer works");
  expect(await page.locator("body").innerText()).not.toMatch(/API key|Sign in/);
});

test("a read key is offered no action", async () => {
  const { gateway, ours } = await startWithTenants();
  const { key } = await gateway.runtime.keys.create({ scope: "read" });
  const page = await open(gateway, { token: key });
  const actions = page.getByRole("button", {
    name: /Replay|Discard|Edit|Pause|Reveal|Delete|test/,
  });

  for (const [route, text] of [
    ["/dead-letters", "By cause"],
    [`/deliveries/${ours.id}`, "Timeline"],
    [`/destinations/${ours.destinationId}`, "Retry policy"],
  ]) {
    await visit(page, route);
    await expectText(page, text);
    expect(await actions.count()).toBe(0);
  }
});

test("only a listed origin can frame the portal", async () => {
  const [listed, unlisted] = [await startReceiver(), await startReceiver()];
  const gateway = await startProcess({ flags: ["--frame-origins", new URL(listed.url).origin] });
  const { url } = await gateway.post("/v1/portal-links", { tenant: "ours" });
  const body = `<iframe src="${url}" width="900" height="600"></iframe>`;
  for (const host of [listed, unlisted]) {
    host.script = [{ status: 200, headers: { "content-type": "text/html" }, body }];
  }

  const page = await open(listed, { token: null });
  await expectText(page.frameLocator("iframe"), "Link expires");

  const refusal = page.waitForEvent("requestfailed", (request) => request.isNavigationRequest());
  await page.goto(unlisted.url);
  expect((await refusal).failure().errorText).toBe("net::ERR_BLOCKED_BY_RESPONSE");
});
