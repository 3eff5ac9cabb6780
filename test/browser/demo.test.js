import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../support/databases.js";
import { startProcess } from "../support/gateway.js";
import { launch } from "../support/program.js";
import { card, expectText, withBrowser } from "./support/browser.js";

const open = withBrowser();

test("the demo's link opens on live trouble, and stopping it leaves nothing behind", async () => {
  const folder = temporaryFolder();
  const demo = launch(["demo"], { env: { TMPDIR: folder } });
  onTestFinished(() => demo.stop());
  const [, url, token] = await demo.printed(/Dashboard: (\S+)\/#token=(\S+)\n/);

  const page = await open({ url }, { token });

  await expectText(card(page, "Needs attention"), "Rejected by the receiver (422)");
  expect(readdirSync(folder)).toHaveLength(1);
  expect(await demo.stop("SIGINT")).toBe(0);
  expect(readdirSync(folder)).toEqual([]);
});

test("the link that --dev prints is signed in, and its key leaves the address bar", async () => {
  const { program } = await startProcess({ flags: ["--dev"], env: { REKNOCK_API_KEY: "" } });
  const [, url, token] = await program.printed(/signed in: (\S+)\/#token=(\S+)\n/);

  const page = await open({ url }, { token });

  await expectText(page, "Deliver your first event");
  expect(page.url()).toBe(`${url}/#/`);
  expect(program.stderr).not.toContain(token);
});
