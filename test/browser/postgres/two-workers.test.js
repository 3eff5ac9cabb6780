import { expect, test } from "vitest";
import { eventually } from "../../support/client.js";
import { startProcess } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";
import { button, card, confirm, expectText, visit, withBrowser } from "../support/browser.js";

const open = withBrowser();

const BATCH = 20;

/** How many attempts a process has made itself. */
async function attemptsBy(worker) {
  const { bytes } = await worker.request("GET", "/metrics");
  const counts = String(bytes).match(/(?<=^reknock_attempts_total\S* )\d+/gm) ?? [];
  return counts.reduce((sum, count) => sum + Number(count), 0);
}

test("the dashboard of a process that sends nothing shows and steers two workers", {
  timeout: 120_000,
}, async () => {
  const api = await startProcess({ flags: ["--role", "api"] });
  const startWorker = () => startProcess({ database: api.database, flags: ["--role", "worker"] });
  const [receiver, ...workers] = await Promise.all([startReceiver(), startWorker(), startWorker()]);
  const { id } = await api.addDestination(receiver, { description: "Shop" });
  const page = await open(api);

  // Either worker may win a claim, so events are sent until each has won some.
  let sent = 0;
  await eventually(async () => {
    sent += (await api.sendMany(BATCH)).length;
    await api.drained();
    return (await Promise.all(workers.map(attemptsBy))).every((count) => count > 0);
  });
  await expectText(card(page, "Outcomes"), new RegExp(`\\b${sent.toLocaleString("en")}\\b`));

  receiver.script = [404];
  await api.sendMany(BATCH);
  await expectText(card(page, "Needs attention"), "Shop");
  await expectText(card(page, "Needs attention"), "404");
  await api.drained();

  await visit(page, `/destinations/${id}`);
  await button(page, "Pause").click();
  await button(page, "Resume").waitFor();
  receiver.script = [200];
  receiver.arrivals.length = 0;
  await visit(page, "/dead-letters");
  await button(page, "Replay all").click();
  await confirm(page, `Replay ${BATCH}`);
  await eventually(async () => (await api.deliveries({ status: "pending" })).length > 0);
  expect(receiver.arrivals).toEqual([]);

  // The worker that is left finishes the replay alone.
  await workers[0].program.stop();
  await visit(page, `/destinations/${id}`);
  await button(page, "Resume").click();
  await visit(page, "/dead-letters");
  await expectText(page, "No dead letters");
  await api.drained();
  await visit(page, "/");
  await expectText(
    card(page, "Outcomes"),
    new RegExp(`\\b${(sent + BATCH).toLocaleString("en")}\\b`),
  );

  const ids = receiver.arrivals.map(({ headers }) => headers["webhook-id"]);
  expect([ids.length, new Set(ids).size]).toEqual([BATCH, BATCH]);
});
