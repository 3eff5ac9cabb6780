import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { button, card, expectText, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

const MARKUP = '<img id="planted" src="x" onerror="throw 1"><script>throw 2</script>';

test("markup in names, payloads and responses is shown as text", async () => {
  const gateway = await startGateway();
  const headers = { "content-type": "text/html", server: MARKUP };
  const receiver = await startReceiver([{ status: 400, headers, body: MARKUP }]);
  await gateway.addDestination({ url: `${receiver.url}?<i/id=planted>` }, { description: MARKUP });
  await gateway.post("/v1/sources", { name: MARKUP, provider: "none" });
  const event = await gateway.send(
    MARKUP,
    { orderingKey: MARKUP },
    { "content-type": "text/html" },
  );
  const { id, destinationId } = await gateway.finished(event);
  const page = await open(gateway);

  for (const [route, title] of [
    ["/", "Needs attention"],
    [`/deliveries/${id}`, "Timeline"],
    [`/deliveries/${id}`, "Payload"],
    ["/dead-letters", "By cause"],
    [`/events/${event.id}`, "Details"],
  ]) {
    await visit(page, route);
    await expectText(card(page, title), MARKUP);
    expect(await page.locator("#planted").count()).toBe(0);
  }
  for (const route of ["/sources", `/destinations/${destinationId}`]) {
    await visit(page, route);
    await page
      .getByRole("heading", { name: MARKUP, level: route === "/sources" ? 2 : 1 })
      .waitFor();
    expect(await page.locator("#planted").count()).toBe(0);
  }
});

test("a payload keeps its digits, and a binary or 25 MB one is shown in part", async () => {
  const gateway = await startGateway();
  const exact = await gateway.send('{"id":12345678901234567890123,"price":1.10}');
  const binary = await gateway.send(Buffer.alloc(4096, 0xfe), {}, { "content-type": "image/png" });
  const huge = await gateway.send(JSON.stringify("x".repeat(25 * 1024 * 1024 - 2)));
  const page = await open(gateway, { route: `/events/${exact.id}` });
  const shown = card(page, "Payload").locator("pre");

  expect(await shown.textContent()).toBe('{\n  "id": 12345678901234567890123,\n  "price": 1.10\n}');

  await visit(page, `/events/${binary.id}`);
  await expectText(page, "binary, shown as hex");
  const saving = page.waitForEvent("download");
  await button(page, "Download").click();
  const file = await (await saving).createReadStream();
  expect(Buffer.concat(await file.toArray())).toEqual(Buffer.alloc(4096, 0xfe));

  await visit(page, `/events/${huge.id}`);
  await button(page, "Show its start").click();
  await expectText(page, "the first 64KB only");
  expect(await shown.textContent()).toHaveLength(64 * 1024);
});
