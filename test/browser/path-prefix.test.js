import { expect, test } from "vitest";
import { clientOf, KEY } from "../support/client.js";
import { startGateway, startProcess } from "../support/gateway.js";
import { run } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";
import { button, card, confirm, expectText, link, visit, withBrowser } from "./support/browser.js";
import { startPrefixProxy } from "./support/prefix-proxy.js";
import { execute, filledWith, tryOut } from "./support/reference.js";

const open = withBrowser();

const PREFIX = "/tools/hooks";

test("the dashboard, the portal, the reference and the CLI stay under a proxy's path prefix", {
  timeout: 120_000,
}, async () => {
  const [proxy, receiver] = [await startPrefixProxy(), await startReceiver()];
  const url = proxy.origin + PREFIX;
  proxy.targets[PREFIX] = (await startProcess({ flags: ["--public-url", url] })).url;
  const gateway = clientOf(url);
  const page = await open(gateway);

  await expectText(page, `${url}/v1/events`);
  await button(page, "New destination").click();
  await confirm(page, "Create", { URL: receiver.url });
  await button(page, "Send a test").click();
  await expectText(card(page, "Timeline"), "200 OK");

  // The policy editor and the reference load their scripts later.
  const [{ id }] = (await gateway.get("/v1/destinations")).data;
  await visit(page, `/destinations/${id}/policy`);
  await expectText(page, "Fixed waits");
  await link(page, "API reference").click();
  const reading = await tryOut(page, "getDestination");
  await filledWith(reading, id);
  expect(await execute(reading)).toMatchObject({ status: 200, body: { id } });
  const download = await link(page, "Download OpenAPI").getAttribute("href");
  expect((await (await fetch(download)).json()).servers).toEqual([{ url }]);

  const source = await gateway.post("/v1/sources", { name: "Till", provider: "none" });
  expect(source.url).toBe(`${url}/in/${source.id}`);
  expect((await fetch(source.url, { method: "POST", body: "{}" })).status).toBe(200);

  const env = { REKNOCK_URL: url, REKNOCK_API_KEY: KEY };
  const { stdout } = await run(["portal-link", "--tenant", "default", "--json"], { env });
  await page.goto(JSON.parse(stdout).url);
  await expectText(page, "Link expires");
  await link(page, "API reference").click();
  await page.locator('.opblock[id$="-getCaller"]').waitFor();

  expect(page.url()).toBe(`${url}/#/reference`);
  expect(proxy.strays).toEqual([]);
});

test("a prefix needs no closing slash or --public-url, and shares no key with its neighbour", async () => {
  const proxy = await startPrefixProxy();
  proxy.targets["/live"] = (await startGateway()).url;
  proxy.targets["/staging"] = (await startGateway()).url;
  const page = await open({ url: `${proxy.origin}/live#token=${KEY}` }, { token: null });

  await expectText(page, `${proxy.origin}/live/v1/events`);
  expect(page.url()).toBe(`${proxy.origin}/live/#/`);

  const documentUrl = `${proxy.origin}/live/openapi.json`;
  const { servers } = await (await fetch(documentUrl)).json();
  expect(new URL(servers[0].url, documentUrl).pathname).toBe("/live/");

  await page.goto(`${proxy.origin}/staging/`);
  await page.getByLabel("API key").waitFor();
});
