import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";
import { post } from "../support/sources.js";
import { button, card, confirm, expectText, link, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

async function search(page, text) {
  const box = page.getByLabel("Search events");
  await box.fill(text);
  await box.press("Enter");
}

test("an order is found by its payload, and its timeline shows what was sent and done", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([{ status: 400, body: "x".repeat(9000) }, 200]);
  const tenant = "acme";
  const destination = await gateway.addDestination(receiver, { tenant });
  const event = await gateway.send('{"order":"A-1042"}', { tenant, type: "order.paid" });
  const { id } = await gateway.finished(event);
  await gateway.patch(`/v1/destinations/${destination.id}`, { url: `${receiver.url}/new` });
  await gateway.post(`/v1/deliveries/${id}/replay`);
  await gateway.attempted(event, 2);
  // More than the first call reads, so that the page has to follow a cursor.
  await gateway.sendMany(600);
  const permissions = ["clipboard-read", "clipboard-write"];
  const page = await open(gateway, { route: "/events", permissions });

  await search(page, "A-1043");
  await expectText(page, "No event matches");
  await search(page, " A-1042 ");
  await expectText(page, "1 event found.");
  expect(await page.getByRole("row").last().textContent()).toMatch(/"A-1042"}Delivered/);

  await visit(page, `/deliveries/${id}`);
  const timeline = card(page, "Timeline");
  await expectText(timeline, "only the first 8 KB");
  expect(await timeline.getByRole("heading", { level: 3 }).allTextContents()).toEqual([
    "Accepted",
    "Attempt 1",
    "Replayed",
    "Attempt 2",
  ]);
  await timeline.getByText("Request", { exact: true }).first().click();
  await button(timeline, "Copy as curl").click();
  await expectText(timeline, "Copied.");
  const command = await page.evaluate(() => navigator.clipboard.readText());
  expect(command).toContain(`'${receiver.url}' `);
  expect(command).toContain(receiver.arrivals[0].headers["webhook-signature"]);
  expect(command).toContain(`--data-raw '{"order":"A-1042"}'`);

  const { token } = (await openPortal(gateway, tenant)).link;
  const portal = await open(gateway, { token, route: "/events" });
  await search(portal, event.id);
  await expectText(portal, "1 event found.");
  await link(portal, "order.paid").click();
  await expectText(card(portal, "Payload"), "A-1042");
});

test("a payload is shown faithfully, whatever is odd about it", async () => {
  const gateway = await startGateway({ role: "api" });
  const source = await gateway.post("/v1/sources", { name: "open", provider: "none" });
  const page = await open(gateway);
  const json = { "content-type": "application/json" };
  const gzip = { ...json, "content-encoding": "gzip" };

  for (const [body, headers, note, shown] of [
    ['{"a": 1 2, b c}', json, "not valid JSON", '{"a": 1 2, b c}'],
    [gzipSync('{"a":1}'), gzip, "shown decompressed", '{\n  "a": 1\n}'],
    ["[]", gzip, "could not be decompressed", "[]"],
    [Buffer.from('"Müller"', "latin1"), json, "shown as Latin-1", '"Müller"'],
    ['"pay\u202Egpj.exe"', json, "15B", '"payU+202Egpj.exe"'],
    [Buffer.from([0, 65, 255]), json, "binary", `0000  ${"00 41 ff".padEnd(48)} .A.`],
  ]) {
    await post(source.url, body, headers);
    const [{ id }] = (await gateway.get("/v1/events?limit=1")).data;
    await visit(page, `/events/${id}`);

    await expectText(card(page, "Payload"), note);
    expect(await card(page, "Payload").locator("pre").textContent()).toBe(shown);
  }

  await button(page, "Erase").click();
  await confirm(page, "Erase");
  await expectText(card(page, "Payload"), "has been erased");
  expect((await gateway.get("/v1/events?limit=1")).data).toMatchObject([{ payloadErased: true }]);
});
