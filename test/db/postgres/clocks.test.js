import { expect, test } from "vitest";
import { connectTo, newDatabase } from "../../support/databases.js";
import { startProcess } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";

function clockOffBy(ms) {
  const script = `
    const RealDate = Date;
    globalThis.Date = class extends RealDate {
      static now = () => RealDate.now() + ${ms};
      constructor(...given) {
        super(...(given.length > 0 ? given : [Date.now()]));
      }
    };`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}` };
}

test("workers whose clocks are two minutes off keep the database's time, in any zone", async () => {
  const database = await newDatabase();
  const query = await connectTo(database);
  await query(`alter database ${new URL(database).pathname.slice(1)} set timezone = 'Asia/Tehran'`);
  const databaseNow = async () => (await query("select clock_timestamp() as now"))[0].now.getTime();
  const receiver = await startReceiver([500, 200]);

  const slow = await startProcess({ database, env: clockOffBy(-120_000) });
  await slow.addDestination(receiver, { retry: { base: "100s", jitter: "none" } });
  const before = await databaseNow();
  const event = await slow.send();
  const { nextAttemptAt } = await slow.attempted(event);

  expect(Date.parse(nextAttemptAt) - 100_000).toBeGreaterThanOrEqual(before);
  expect(Date.parse(nextAttemptAt) - 100_000).toBeLessThanOrEqual(await databaseNow());

  await slow.program.stop();
  const fast = await startProcess({ database, env: clockOffBy(120_000) });
  await fast.finished(await fast.send());

  expect(await fast.delivery(event)).toMatchObject({ attemptCount: 1, nextAttemptAt });
  const [, loggedAt] = await fast.program.printed(/"time":"([^"]+)"/);
  expect(Date.parse(loggedAt)).toBeGreaterThan(Date.now() + 60_000);
});
