import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { button, card, expectText, link, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

test("a list is filtered by a destination's name, and keeps its filter and place on the way back", async () => {
  const gateway = await startGateway({ role: "api" });
  const shop = await gateway.addDestination(
    { url: "https://hooks.test/orders" },
    { description: "Shop" },
  );
  await gateway.addDestination({ url: "https://hooks.test/ledger" });
  await gateway.sendMany(55, (index) => ({ type: `type.${index}` }));
  const viewport = { width: 1000, height: 500 };
  const page = await open(gateway, { route: "/deliveries", viewport });
  const filter = page.getByRole("combobox", { name: "Destination" });

  await filter.fill("hooks.test");
  await filter.press("Enter");
  await expectText(page, "“hooks.test” was not applied");
  expect(await filter.inputValue()).toBe("");
  await filter.fill("/orders");
  await page.getByRole("option", { name: /Shop/ }).click();
  await page.waitForURL(`**/deliveries?destinationId=${shop.id}`);
  await button(page, "Older").click();

  const row = link(page, "type.7");
  await row.scrollIntoViewIfNeeded();
  const scrolled = await page.evaluate(() => scrollY);
  expect(scrolled).toBeGreaterThan(0);

  const parent = link(page.getByRole("main"), "Deliveries");
  for (const goBack of [() => page.goBack(), () => parent.click()]) {
    await row.press("Enter");
    await card(page, "Timeline").waitFor();
    await goBack();

    await row.and(page.locator(":focus")).waitFor();
    await page.waitForFunction((top) => scrollY === top, scrolled);
    expect(await filter.inputValue()).toBe("Shop");
  }

  await visit(page, "/events?q=54");
  await link(page, "type.54").click();
  await card(page, "Deliveries").waitFor();
  await gateway.send("54", { type: "sent.later" });
  await page.goBack();
  await link(page, "type.54").waitFor();
  expect(await link(page, "sent.later").count()).toBe(0);
  await button(page, "Search").click();
  await link(page, "sent.later").waitFor();
});
