import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import {
  button,
  card,
  confirm,
  expectText,
  field,
  link,
  problemOf,
  visit,
  withBrowser,
} from "./support/browser.js";

const open = withBrowser();

const url = "https://hooks.test/orders";

test("a destination's form explains each refusal beside its field, and asks before it drops edits", async () => {
  const gateway = await startGateway({ role: "api" });
  const { id } = await gateway.addDestination(
    { url },
    { headers: { "X-Key": "real" }, alias: "main", metadata: { crm: { id: 7, old: true } } },
  );
  const page = await open(gateway, { route: `/destinations/${id}` });

  await button(page, "Edit").click();
  for (const [label, text, problem] of [
    ["URL", "", "URL must not be empty."],
    ["URL", "hooks.test", /^URL must be a full http or https URL/],
    ["URL", "http://10.0.0.1/", /^URL cannot be used: 10.0.0.1 is not a public address/],
    ["Event types", "a.b, order*", /^Event types: "order\*" must be an exact type/],
    ["Headers", "X-Key: *******", /^Headers: "X-Key" has part of a mask/],
    ["Headers", "X-A: 1\nX-A: 2", /^Headers: "X-A" is there twice/],
    ["Metadata", "[1]", /^Metadata must be a JSON object/],
  ]) {
    const before = await field(page, label).inputValue();
    await field(page, label).fill(text);
    await page.getByLabel("Description").press("Enter");
    expect(await problemOf(page, label)).toMatch(problem);
    await field(page, label).fill(before);
  }

  await field(page, "Description").fill("Half done");
  await page.keyboard.press("Escape");
  await button(page, "Keep editing").click();
  expect(await field(page, "Description").inputValue()).toBe("Half done");
  await button(page, "Close").click();
  await button(page, "Discard changes").click();
  await field(page, "Description").waitFor({ state: "detached" });
  expect(await page.locator(":focus").textContent()).toBe("Edit");

  await button(page, "Edit").click();
  await confirm(page, "Save", { Alias: "orders ", Metadata: '{"crm":{"id":7}}' });
  const { alias, metadata } = await gateway.get(`/v1/destinations/${id}`);
  expect({ alias, metadata }).toEqual({ alias: "orders", metadata: { crm: { id: 7 } } });

  await button(page, "Rotate").click();
  await field(page, "Overlap").fill("0s");
  await button(page, "Close").click();
  await button(page, "Rotate").click();
  expect(await field(page, "Overlap").inputValue()).toBe("24h");
});

test("the policy editor saves what it shows, and is not left by accident", async () => {
  const gateway = await startGateway({ role: "api" });
  const { id } = await gateway.addDestination({ url }, { retry: { schedule: ["1s", "2s"] } });
  const page = await open(gateway, { route: `/destinations/${id}` });

  await link(page, "Edit policy").click();
  await field(page, "Fixed waits").fill("1s, 2s, 3s, 4s, 1m 30s");
  await expectText(card(page, "Schedule"), /^6 attempts/);
  await field(page, "Most attempts").fill("3");
  await field(page, "Disable after").fill("never");
  await field(page, "Rate limit").fill("5");
  await field(page, "Also retry").fill("4xx");
  await expectText(card(page, "Schedule"), /^3 attempts/);

  await link(page, "Deliveries").click();
  await button(page, "Keep editing").click();
  await page.goBack();
  await button(page, "Keep editing").click();
  await page.waitForURL(/policy$/);
  await button(page, "Save policy").click();

  await expectText(card(page, "Lane"), /5 a second/);
  expect((await gateway.get(`/v1/destinations/${id}/settings`)).own).toEqual({
    retry: { schedule: ["1s", "2s", "3s", "4s", "1m 30s"], maxAttempts: 3, alsoRetry: ["4xx"] },
    breaker: { disableAfter: null },
    limits: { perSecond: 5 },
  });

  await link(page, "Edit policy").click();
  await field(page, "Timeout").fill("3s");
  await page.goBack();
  await button(page, "Discard changes").click();
  await card(page, "Retry policy").waitFor();
});

test("a source leads to its destination, and a tenant is typed with a stray space", async () => {
  const gateway = await startGateway({ role: "api" });
  const source = await gateway.post("/v1/sources", {
    name: "Shop",
    provider: "none",
    tenant: "acme",
  });
  const page = await open(gateway, { route: "/sources" });

  await button(page, "Add a destination").click();
  await confirm(page, "Create", { URL: url });
  await expectText(card(page, "Details"), "Shop");
  expect((await gateway.get("/v1/destinations")).data).toMatchObject([
    { tenant: "acme", sources: [source.id] },
  ]);

  await visit(page, "/portal-links");
  await button(page, "New portal link").click();
  await field(page, "Tenant").fill("Acme");
  await expectText(page, "No destination has the tenant “Acme”");
  await confirm(page, "Create", { Tenant: "acme " });
  expect((await gateway.get("/v1/portal-links")).data).toMatchObject([{ tenant: "acme" }]);
});
