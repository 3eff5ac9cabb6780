import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { newDatabase } from "../support/databases.js";
import { startReceiver } from "../support/receiver.js";

const PROGRAM = `
  import { setTimeout as sleep } from "node:timers/promises";
  import { createGateway, ReknockError } from "reknock";

  const [database, url] = process.argv.slice(1);
  const gateway = await createGateway({ database, allowNetwork: ["127.0.0.1"], minFreeDisk: "0B" });
  const missed = await gateway.events.send({ type: "thing.happened", body: "{}" });
  const destination = await gateway.destinations.create({ url });
  const { id } = await gateway.events.send({ type: "thing.happened", body: '{"a": 1}' });
  const delivered = async () => (await gateway.deliveries.list({ status: "succeeded" })).data;
  while ((await delivered()).length < 1) await sleep(10);

  const backfill = await gateway.destinations.backfill(destination.id, { since: "2020-01-01" });
  while ((await delivered()).length < 2) await sleep(10);
  const backfilled = (await delivered()).find(({ eventId }) => eventId === missed.id);
  const { actions } = await gateway.deliveries.get(backfilled.id);
  await gateway.close();

  const late = await gateway.events.send({ type: "late", body: "{}" }).catch((error) => error);
  console.log(JSON.stringify({ id, backfill, actions, late: late instanceof ReknockError && late.code }));
`;

test("a program that embeds the built package delivers and backfills in silence, and ends after close", async () => {
  const receiver = await startReceiver();

  const { stdout, stderr } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", PROGRAM, await newDatabase(), receiver.url],
    // Inside its own folder, a package can be imported by its name.
    { cwd: new URL("../..", import.meta.url), timeout: 50_000 },
  );

  const { id, backfill, actions, late } = JSON.parse(stdout);
  expect(receiver.arrivals).toMatchObject([
    { text: '{"a": 1}', headers: { "webhook-id": id } },
    { text: "{}" },
  ]);
  expect(actions).toMatchObject([
    { type: "send", actor: "operator", scope: "bulk", replayId: backfill.id },
  ]);
  expect(late).toBe("shutting_down");
  expect(stderr).toBe("");
});
