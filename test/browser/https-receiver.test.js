import { Webhook } from "standardwebhooks";
import { expect, test } from "vitest";
import { HOST, startWithPublicReceiver } from "../support/public-receiver.js";
import { button, card, confirm, expectText, visit, withBrowser } from "./support/browser.js";

const open = withBrowser();

test("a customer adds an HTTPS URL, is told of its bad certificate, corrects it and gets events", async () => {
  const { gateway, receiver, selfSigned } = await startWithPublicReceiver();
  const { token } = await gateway.post("/v1/portal-links", { tenant: "acme" });
  const page = await open(gateway, { token, route: "/destinations" });

  await button(page, "New destination").first().click();
  await confirm(page, "Create", { URL: `https://${HOST}:8443/orders` });
  await button(page, "Send a test").click();
  await expectText(card(page, "Timeline"), /self.signed certificate/);

  const [{ id }] = (await gateway.get("/v1/destinations")).data;
  await visit(page, `/destinations/${id}`);
  await button(page, "Edit").click();
  await confirm(page, "Save", { URL: `https://${HOST}/orders` });
  await button(page, "Reveal").click();
  const secret = await page.getByText(/^whsec_[\w+/=]+$/).textContent();

  const delivery = await gateway.finished(await gateway.send('{"order":1042}', { tenant: "acme" }));
  await visit(page, `/deliveries/${delivery.id}`);
  await expectText(card(page, "Timeline"), "200 OK");

  const { text, headers } = receiver.arrivals.find(({ text }) => text.includes("1042"));
  expect(new Webhook(secret).verify(text, headers)).toEqual({ order: 1042 });
  expect(selfSigned.arrivals).toEqual([]);
});
