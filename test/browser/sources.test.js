import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { button, confirm, expectText, seriousFindings, withBrowser } from "./support/browser.js";

const open = withBrowser();

const field = (page, label) => page.getByLabel(label, { exact: true });

test("a source is set up with its provider's fields, and a refusal is read and put right", async () => {
  const gateway = await startGateway({ role: "api" });
  const page = await open(gateway, { route: "/sources" });
  const stored = async () => (await gateway.get("/v1/sources")).data[0];
  const subscribe = async () =>
    (await fetch(`${(await stored()).url}?hub.mode=subscribe&hub.verify_token=right`)).status;

  await button(page, "New source").click();
  await field(page, "Provider").selectOption("meta");
  await confirm(page, "Create", { Name: "Chat", Secret: "a secret", "Verify token": "wrong" });
  expect(await subscribe()).toBe(403);
  await expectText(page, /hub.verify_token does not match; check that/);

  await button(page, "Edit").click();
  await confirm(page, "Save", { "Verify token": " right ", "Events per second": "2.5" });
  await button(page, "Edit").click();
  await confirm(page, "Save", { "Event id field": "entry.0.id" });
  expect(await subscribe()).toBe(200);
  expect(await stored()).toMatchObject({ idPath: "entry.0.id", limits: { perSecond: 2.5 } });
  await expectText(page, "entry.0.id");

  await button(page, "Edit").click();
  await field(page, "Provider").selectOption("hmac");
  await field(page, "Signed content").fill("{timestamp}.{body}");
  await button(page, "Save").click();
  await expectText(page, /Timestamp header is required, because \{timestamp\} is signed/);
  expect(await seriousFindings(page)).toEqual([]);
  await confirm(page, "Save", { "Timestamp header": "X-Time" });
  expect(await stored()).toMatchObject({
    hmac: { content: "{timestamp}.{body}", timestampHeader: "X-Time" },
    verifyToken: null,
  });
});
