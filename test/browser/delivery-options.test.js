import { expect, test } from "vitest";
import { makeCertificate } from "../support/certificate.js";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import {
  button,
  card,
  confirm,
  expectText,
  field,
  problemOf,
  seriousFindings,
  visit,
  withBrowser,
} from "./support/browser.js";

const open = withBrowser();

const option = (page, name) => page.getByRole("listitem", { name, exact: true });

async function expectRefusal(page, label, text, problem) {
  await field(page, label).fill(text);
  await button(page, "Save").click();
  expect(await problemOf(page, label)).toMatch(problem);
}

test("a tenant sets up, changes and removes a signature, OAuth2 and TLS", async () => {
  const gateway = await startGateway({ role: "api" });
  const { id } = await gateway.addDestination({ url: "https://hooks.test/" }, { tenant: "acme" });
  const path = `/v1/destinations/${id}`;
  const { token } = await gateway.post("/v1/portal-links", { tenant: "acme" });
  const page = await open(gateway, { token, route: `/destinations/${id}` });
  const secrets = card(page, "Signing secret");

  await button(option(page, "Extra signature"), "Set up").click();
  await confirm(page, "Save", { Secret: "old secret" });
  await expectText(card(page, "How to verify"), "signed as GitHub signs");
  await button(option(page, "Extra signature"), "Change").click();
  await field(page, "Scheme").selectOption("custom");
  await expectRefusal(page, "Headers", "X-Sig: {sig}", /^Headers: "X-Sig" has the unknown/);
  expect(await seriousFindings(page)).toEqual([]);
  await confirm(page, "Save", { Headers: "X-Sig: {signature}", "Signed text": "{id}\\n{body} " });
  expect((await gateway.get(path)).signing.content).toBe("{id}\n{body}");
  await button(secrets, "Reveal").click();
  await expectText(secrets, "old secret");
  await button(secrets, "Rotate").click();
  await confirm(page, "Rotate", { "New secret of the extra signature": "new secret" });
  await expectText(secrets, "new secret");

  await button(option(page, "Extra signature"), "Change").click();
  await field(page, "Scheme").selectOption("ed25519");
  await confirm(page, "Save");
  await button(secrets, "Reveal").click();
  await expectText(secrets, (await gateway.get(`${path}/secret`)).publicKey);

  await button(option(page, "OAuth2"), "Set up").click();
  await field(page, "Client id").fill("shop");
  await field(page, "Client secret").fill("hush");
  await expectRefusal(page, "Token URL", `${gateway.url}/token`, /^Token URL cannot be used/);
  await confirm(page, "Save", { "Token URL": "https://login.test/token" });
  await button(option(page, "OAuth2"), "Change").click();
  await confirm(page, "Save", { Scope: "hooks:write" });
  await expectText(option(page, "OAuth2"), "hooks:write");

  const [own, other] = [makeCertificate(), makeCertificate()];
  await button(option(page, "TLS"), "Set up").click();
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Choose a file: Client certificate").click();
  await (await chooser).setFiles(own.file);
  await expect.poll(() => field(page, "Client certificate").inputValue()).toContain("BEGIN");
  await expectRefusal(page, "Private key", String(other.key), /^Private key does not belong/);
  await confirm(page, "Save", { "Private key": String(own.key) });
  await button(option(page, "TLS"), "Change").click();
  await confirm(page, "Save", { Authority: String(other.cert) });
  await expectText(page, "The authority's certificate expires in");
  await expectText(page, "The client certificate expires in");
  expect(await seriousFindings(page)).toEqual([]);
  await page.clock.setFixedTime(Date.now() + 2 * 86_400_000);
  await expectText(page, "The client certificate expired");

  await button(page, "Edit").click();
  await expectRefusal(page, "URL", "https://own.test/", /client secret is not carried over/);
  await confirm(page, "Save", { URL: "https://hooks.test/v2" });

  for (const name of ["Extra signature", "OAuth2", "TLS"]) {
    await button(option(page, name), "Remove").click();
    await button(page.getByRole("dialog"), "Remove").click();
    await button(option(page, name), "Set up").waitFor();
  }
  expect(await gateway.get(path)).toMatchObject({ signing: null, auth: null, tls: null });
});

test("a filter and a transform are previewed, and a delivery shows what they did", async () => {
  const [gateway, receiver] = [await startGateway(), await startReceiver()];
  const { id } = await gateway.addDestination(receiver);
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await open(gateway, { route: `/destinations/${id}`, permissions });
  const preview = card(page, "Preview");

  await button(option(page, "Filter and transform"), "Set up").click();
  await expectText(preview, "There is no recent event");
  await expectRefusal(page, "Filter", "bdy.total > 1", /^Filter is not valid: .* column 1\.$/);
  await expectText(preview.locator("mark"), "bdy");
  await confirm(page, "Save", { Filter: "body.total > 1" });

  const failed = await gateway.finished(await gateway.send('{"total": "many"}'));
  await gateway.send('{"total": 1, "id": 1152921506151679043}');
  await button(option(page, "Filter and transform"), "Change").click();
  await expectText(preview, "The filter leaves this event out");

  const held = new Promise((resolve) => page.route("**/preview", resolve, { times: 1 }));
  await field(page, "Transform").fill("'older'");
  const older = await held;
  await field(page, "Transform").fill("{'order': body.id}");
  await expectText(preview, '{"order":1152921506151679043}');
  await older.continue();
  await (await older.request().response()).finished();
  await field(page, "Channels").fill("eu");
  await expectText(preview, "The channels leave this event out");
  expect(await seriousFindings(page)).toEqual([]);
  expect(await preview.innerText()).not.toContain("older");
  await confirm(page, "Save");

  const event = await gateway.send('{"total": 2, "id": 7}', { channels: "eu" });
  await visit(page, `/deliveries/${(await gateway.finished(event)).id}`);
  await page.getByText("Request", { exact: true }).click();
  await expectText(card(page, "Timeline"), '{"order":7}');
  await button(page, "Copy as curl").click();
  await expectText(page, "Copied.");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toContain(`'{"order":7}'`);

  await visit(page, `/events/${event.id}`);
  await expectText(card(page, "Details"), /^eu$/);

  await visit(page, `/deliveries/${failed.id}`);
  await expectText(card(page, "Timeline"), /^The filter failed: /);
  expect(await page.getByRole("main").innerText()).not.toMatch(/no answer|requests were kept/);
});
