import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { addDeadLetters } from "../support/dead-letters.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { button, card, confirm, expectText, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

const named = (description) => ({ fields: { description } });
const focusedTag = (page) => page.evaluate(() => document.activeElement.tagName);

/** A double click whose second half comes after the page has answered the first. */
async function slowDoubleClick(page, target, firstAnswered) {
  await target.hover();
  for (const clickCount of [1, 2]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await firstAnswered();
  }
}

test("a bulk action takes the group and the dates that are shown, and tells its result", async () => {
  const gateway = await startGateway();
  await addDeadLetters(gateway, "a", 2, named("Shop"));
  const crm = await addDeadLetters(gateway, "b", 1, named("CRM"));
  const page = await open(gateway, { route: "/dead-letters", locale: "en-US" });
  const [dialog, groups] = [page.getByRole("dialog"), card(page, "By cause").locator("tbody tr")];

  await button(page, "More filters").click();
  await page.getByLabel("From", { exact: true }).pressSequentially("0131");
  await page.getByRole("heading", { level: 1 }).click();
  await expectText(page, "incomplete, so it was not applied");
  await page.getByLabel("To", { exact: true }).pressSequentially("01312020");
  await expectText(page, "No dead letter matches");
  expect(await page.getByLabel("To, time of day").inputValue()).toBe("23:59:59");
  await page.getByLabel("To", { exact: true }).fill("");
  await page.getByLabel("From", { exact: true }).fill("2020-01-31");

  await button(groups.first(), "Discard").click();
  crm.receiver.script = [400];
  await gateway.sendMany(3, () => ({ tenant: "b" }));
  await expectText(groups.last(), /^4$/);
  await expectText(dialog, "Shop");
  await expectText(dialog, "Rejected by the receiver (400)");
  await expectText(dialog, /from Jan 31, 2020.* to /);
  await confirm(page, "Discard 2");
  await eventually(async () => (await groups.count()) === 1);
  expect(await gateway.deliveries({ tenant: "b", status: "dead" })).toHaveLength(4);
  expect(await focusedTag(page)).not.toBe("BODY");

  await gateway.post(`${crm.path}/pause`);
  await button(groups.first(), "Replay").click();
  await button(dialog, "Replay 4").dblclick();
  await expectText(card(page, "Replays"), "their destination is paused");
  await expectText(card(page, "Replays"), /dead letters for CRM \(rejected .*, status 400\)/);
  await gateway.post(`${crm.path}/resume`);
  await expectText(card(page, "Replays"), "None delivered");
  await expectText(card(page, "Replays"), "4 of 4 replayed: 4 dead");
  expect((await gateway.get("/v1/replays")).data).toHaveLength(1);
});

test("a destination is backfilled, paused once by a double click, and deleted with a warning", async () => {
  const gateway = await startGateway();
  await gateway.sendMany(2);
  const lane = await addLane(gateway, [200, 400], { description: "Shop" });
  const page = await open(gateway, { route: `/destinations/${lane.id}` });
  const dialog = page.getByRole("dialog");

  await button(page, "Backfill").click();
  await confirm(page, "Send 2");
  await expectText(card(page, "Replays"), "2 of 2 queued: 1 delivered, 1 dead");

  const resume = page.getByRole("button", { name: "Resume", disabled: false });
  await slowDoubleClick(page, button(page, "Pause"), () => resume.waitFor());
  await button(page, "Delete").click();
  await expectText(dialog, "Delete Shop?");
  await expectText(dialog, "1 dead letter, which cannot be replayed");
  expect((await gateway.get(lane.path)).status).toBe("paused");

  await dialog.getByLabel("Discard its dead letters too").check();
  await confirm(page, "Delete");
  await eventually(async () => (await gateway.deliveries({ status: "cancelled" })).length);
  await visit(page, `/destinations/${lane.id}`);
  await expectText(page, "There is no such destination");
});

test("a customer retries a waiting delivery, or is told why it cannot go", async () => {
  const gateway = await startGateway();
  const lane = await addLane(gateway, [500, 200], { tenant: "acme", retry: SLOW });
  const event = await gateway.send("{}", { tenant: "acme" });
  const { id } = await gateway.attempted(event);
  const { token } = (await openPortal(gateway, "acme")).link;
  const page = await open(gateway, { token, route: `/deliveries/${id}` });

  await button(page, "Retry now").click();
  expect((await gateway.finished(event)).status).toBe("succeeded");

  await gateway.post(`${lane.path}/pause`);
  await button(page, "Replay").click();
  await button(page, "Retry now").click();
  await expectText(page.getByRole("dialog"), "once the operator resumes it");
  await page.keyboard.press("Escape");
  expect(await focusedTag(page)).toBe("BUTTON");
});
