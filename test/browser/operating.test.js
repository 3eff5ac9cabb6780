import { expect, test } from "vitest";
import { eventually, KEY } from "../support/client.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";
import { button, card, confirm, expectText, link, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

test("an empty gateway leads from signing in to a first delivery", async () => {
  const [gateway, receiver] = [await startGateway(), await startReceiver()];
  const page = await open(gateway, { token: null });

  await page.getByLabel("API key").fill("not-the-key");
  await page.keyboard.press("Enter");
  await expectText(page, "unknown or revoked");
  await page.getByLabel("API key").fill(KEY);
  await page.keyboard.press("Enter");
  await button(page, "New destination").click();
  await confirm(page, "Create", { URL: receiver.url, Headers: "X-Team: billing" });
  await button(page, "Send a test").click();

  await expectText(card(page, "Timeline"), "200 OK");
  expect(receiver.arrivals[0].headers["x-team"]).toBe("billing");
});

test("an outage is explained, and its dead letters are counted and replayed", async () => {
  const [gateway, receiver] = [await startGateway(), await startReceiver([503])];
  const breaker = { failures: 3, cooldown: "1h", maxCooldown: "1h" };
  await gateway.addDestination(receiver, {
    description: "Shop",
    retry: { maxAttempts: 1 },
    breaker,
  });
  await gateway.sendMany(3);
  await gateway.drained();
  const page = await open(gateway);

  await link(card(page, "Needs attention"), "Shop").first().click();
  await expectText(card(page, "Lane"), "after 3 requests in a row failed");
  await expectText(card(page, "Lane"), /^in (1h|\d+m)$/);
  await expectText(card(page, "Outcomes"), "outage");

  receiver.script = [200];
  await link(card(page, "Recent deliveries"), "Dead letters").click();
  await expectText(card(page, "By cause"), "Ran out of attempts (503)");
  await button(card(page, "By cause"), "Replay").click();
  await confirm(page, "Replay 3");
  await page.goBack();
  await button(page, "Retry now").click();
  await page.goForward();

  await expectText(card(page, "Replays"), "3 of 3 replayed");
  await gateway.drained();
  expect(await gateway.deliveries({ status: "succeeded" })).toHaveLength(3);
});

test("a discard takes only what was counted, and a slow replay can be cancelled", async () => {
  const gateway = await startGateway();
  await gateway.addDestination(await startReceiver([400]));
  const [first] = await gateway.sendMany(3);
  await gateway.drained();
  const page = await open(gateway, { route: "/dead-letters" });

  await page.getByLabel(`Select ${first.id}`).check();
  await button(page, "Discard 1 selected").click();
  await confirm(page, "Discard 1");
  expect((await gateway.delivery(first)).status).toBe("cancelled");

  await button(page, "Discard all").click();
  await expectText(page, "2 dead letters");
  await gateway.sendMany(4);
  await gateway.drained();
  await confirm(page, "Discard 2");
  expect(await gateway.deliveries({ status: "dead" })).toHaveLength(4);

  await button(page, "Replay all").click();
  await confirm(page, "Replay 4", { "Requests a second": "0.001" });
  await button(page, "Cancel replay").click();
  await expectText(card(page, "Replays"), "Cancelled");
});

test("a delivery is found by its event's id, then retried, cancelled and replayed", async () => {
  const [gateway, receiver] = [await startGateway(), await startReceiver([500])];
  await gateway.addDestination(receiver, { retry: SLOW });
  const event = await gateway.send("{}", { type: "the.one" });
  await gateway.attempted(event);
  await gateway.attempted(await gateway.send());
  const page = await open(gateway, { route: "/deliveries" });

  await page.getByLabel("Event id").fill(event.id);
  await page.keyboard.press("Enter");
  await page.reload();
  await link(page, "the.one").waitFor();
  expect(page.url()).toBe(`${gateway.url}/#/deliveries?eventId=${event.id}`);
  expect(await link(page, "thing.happened").count()).toBe(0);

  await link(page, "the.one").click();
  await expectText(page, "It is backing off");
  await button(page, "Retry now").click();
  await gateway.attempted(event, 2);
  await button(page, "Cancel delivery").click();
  await confirm(page, "Cancel delivery");
  receiver.script = [200];
  await button(page, "Replay").click();
  await expectText(page, "Attempt 3");
});

test("a destination is edited, paused, given a new secret and deleted", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const headers = { "x-kept": "1", "x-dropped": "2" };
  const { id, secret } = await gateway.addDestination(receiver, { headers, retry: QUICK });
  const page = await open(gateway, { route: `/destinations/${id}` });

  await button(page, "Edit").click();
  await confirm(page, "Save", { Description: "Renamed", Headers: "x-kept: ********" });
  await button(page, "Pause").click();
  await expectText(page, "Deliveries wait");
  await button(page, "Resume").click();
  await gateway.finished(await gateway.send());
  expect(receiver.arrivals[0].headers["x-kept"]).toBe("1");
  expect(receiver.arrivals[0].headers).not.toHaveProperty("x-dropped");

  await button(page, "Reveal").click();
  await expectText(page, secret);
  await button(page, "Rotate").click();
  await confirm(page, "Rotate");
  const rotated = await gateway.get(`/v1/destinations/${id}/secret`);
  expect(rotated.secret).not.toBe(secret);
  await expectText(page, rotated.secret);

  await button(page, "Delete").click();
  await confirm(page, "Delete");
  await expectText(page, "No destinations yet");
});

test("the policy editor redraws as values change, and saves only those", async () => {
  const gateway = await startGateway();
  const { id } = await gateway.addDestination(await startReceiver());
  const page = await open(gateway, { route: `/destinations/${id}/policy` });

  await page.getByLabel("Preset").selectOption("fast");
  await expectText(card(page, "Schedule"), /^8 attempts/);
  await page.getByLabel("First wait").fill("5");
  expect(await button(page, "Save policy").isDisabled()).toBe(true);
  await page.getByLabel("First wait").fill("5s");
  await page.getByLabel("Most attempts").fill("4");
  await expectText(card(page, "Schedule"), /^35s$/);

  const saving = page.waitForRequest((request) => request.method() === "PATCH");
  await button(page, "Save policy").click();
  expect((await saving).postDataJSON()).toEqual({
    retry: { preset: "fast", base: "5s", maxAttempts: 4 },
  });
  await expectText(card(page, "Retry policy"), /^35s$/);
});

test("a new source shows its refusals, and an unrouted event can be sent on", async () => {
  const [gateway, receiver] = [await startGateway(), await startReceiver()];
  await gateway.send("{}", { type: "came.early" });
  const { id } = await gateway.addDestination(receiver);
  const page = await open(gateway, { route: "/sources" });

  await button(page, "New source").click();
  await confirm(page, "Create", { Name: "Repository", Secret: "a secret" });
  const url = await page.getByText("/in/src_").textContent();
  expect((await fetch(url, { method: "POST", body: "{}" })).status).toBe(401);
  await eventually(async () => (await gateway.get("/v1/sources")).data[0].refusals.count);
  await visit(page, "/events?unrouted=true");
  await link(page, "came.early").click();
  await button(page, "Send to a destination").click();
  await confirm(page, "Send", { Destination: id });
  expect((await receiver.received())[0].headers["reknock-event-type"]).toBe("came.early");

  await link(page, "Sources").click();
  await expectText(page, "1 request refused");
});
