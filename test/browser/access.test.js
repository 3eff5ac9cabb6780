import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { button, expectText, seriousFindings, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

const PHONE = { width: 390, height: 800 };

/** The controls that are too small for a finger. A link within a sentence may be narrower. */
function smallControls(page) {
  const controls = page.locator("a, button, input, select, textarea, summary");
  return controls.filter({ visible: true }).evaluateAll((elements) =>
    elements
      .filter((element) => {
        const { width, height } = element.getBoundingClientRect();
        return height < 44 || (width < 44 && !element.matches("p a"));
      })
      .map(({ outerHTML }) => `too small: ${outerHTML}`),
  );
}

/** The reference fades from one scheme's colours to the other's. */
function colorsSettled(page) {
  return page.waitForFunction(
    () => !document.getAnimations().some((it) => it instanceof CSSTransition),
  );
}

test("every screen passes axe in light and in dark, and fits a phone", {
  timeout: 180_000,
}, async () => {
  const gateway = await startGateway();
  await gateway.addDestination(await startReceiver([400]), { description: "Shop" });
  await gateway.post("/v1/sources", { name: "Repository", provider: "none" });
  await gateway.post("/v1/portal-links", { tenant: "shop" });
  await gateway.post("/v1/keys", { name: "Billing", scope: "send" });
  await gateway.put("/v1/event-types/invoice.paid", { description: "Paid in full", example: "{}" });
  const { id, eventId, destinationId } = await gateway.finished(await gateway.send('{"a":1}'));
  const page = await open(gateway);

  const screens = {
    "/": "Review",
    "/destinations": "/hooks",
    [`/destinations/${destinationId}`]: "Wait before each attempt",
    [`/destinations/${destinationId}/policy`]: "Fixed waits",
    "/deliveries": "thing.happened",
    [`/deliveries/${id}`]: "As sent",
    "/dead-letters": "One by one",
    [`/events/${eventId}`]: "As sent",
    "/events": "7B",
    "/sources": "Repository",
    "/event-types": "Paid in full",
    "/tenants": "shop",
    "/tenants/detail?name=default": "Requests at once",
    "/portal-links": "Revoke",
    "/keys": "Billing",
    "/audit-log": "REKNOCK_API_KEY",
    "/reference": "Send an event",
  };
  for (const [route, text] of Object.entries(screens)) {
    await visit(page, route);
    await expectText(page, text);
    if (route === "/reference") {
      await page.getByText(text).first().click();
      await expectText(page, "Responses");
    }
    const findings = await seriousFindings(page);

    const desktop = page.viewportSize();
    await page.setViewportSize(PHONE);
    await page.emulateMedia({ colorScheme: "dark" });
    await page.waitForFunction(
      (width) => document.documentElement.scrollWidth <= width,
      PHONE.width,
    );
    await colorsSettled(page);
    findings.push(
      ...(await seriousFindings(page, ["color-contrast", "scrollable-region-focusable"])),
    );
    findings.push(...(await smallControls(page)));
    expect(findings, route).toEqual([]);

    await page.setViewportSize(desktop);
    await page.emulateMedia({ colorScheme: "light" });
    await colorsSettled(page);
  }
});

test("a keyboard opens a dialog, leaves it, and is back where it was", async () => {
  const page = await open(await startGateway(), { route: "/destinations" });
  await expectText(page, "No destinations yet");
  const focused = page.locator(":focus");

  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.getByLabel("URL").and(focused).waitFor();
  expect(await seriousFindings(page)).toEqual([]);

  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  expect(await focused.textContent()).toBe("New destination");
});

test("a gateway that has stopped is reported, with a way to try again", async () => {
  const gateway = await startGateway();
  const page = await open(gateway);
  await expectText(page, "Deliver your first event");

  await gateway.stop();
  await visit(page, "/deliveries");

  await expectText(page.getByRole("alert"), "Cannot reach Reknock");
  await button(page, "Try again").waitFor();
});
