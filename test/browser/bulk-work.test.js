import { expect, test } from "vitest";
import { breakInserts } from "../support/databases.js";
import { addDeadLetters } from "../support/dead-letters.js";
import { startGateway } from "../support/gateway.js";
import { button, confirm, expectText, withBrowser } from "./support/browser.js";

const open = withBrowser();

/** Shows the page its jobs as running, with whatever is in `shown`, until `shown` is null. */
async function holdJobs(page, shown) {
  const held = { shown };
  await page.route("**/v1/jobs/*", async (route) => {
    const job = await (await route.fetch()).json();
    await route.fulfill({ json: held.shown ? { ...job, status: "running", ...held.shown } : job });
  });
  return held;
}

test("a discard shows its progress and its trouble, and its end closes no other dialog", async () => {
  const gateway = await startGateway();
  await addDeadLetters(gateway, "a", 3);
  const page = await open(gateway, { route: "/dead-letters" });
  const held = await holdJobs(page, { result: { total: 2 } });

  await button(page, "Discard all").click();
  await button(page, "Discard 3").click();
  await expectText(page, "2 discarded");
  expect(await page.getByLabel("Discard progress").isVisible()).toBe(true);
  held.shown = { error: "The disk is full" };
  await expectText(page, "The disk is full");

  await button(page, "Close").click();
  await addDeadLetters(gateway, "b", 1);
  await button(page, "Replay all").click();
  await button(page, "Replay 1").waitFor();
  const ended = page.waitForResponse(
    async (response) =>
      response.url().includes("/v1/jobs/") && (await response.json()).status === "done",
  );
  held.shown = null;
  await ended;
  await page.waitForResponse(/dead-letters\/summary/);

  expect(await page.getByRole("dialog").count()).toBe(1);
});

test("a replay that is failing says why", async () => {
  const gateway = await startGateway();
  await addDeadLetters(gateway, "a", 3);
  await breakInserts(gateway.database, "delivery_queue");
  const page = await open(gateway, { route: "/dead-letters" });

  await button(page, "Replay all").click();
  await confirm(page, "Replay 3");

  await expectText(page, "broken on purpose");
});
