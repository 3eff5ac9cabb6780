import { newDatabase } from "../support/database.js";
import { watchCpuSteal } from "../support/machine.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount, markdownTable } from "../support/report.js";
import { startReknock } from "./contenders.js";
import { sizeOf } from "./disk.js";
import { measureRate, startCountingReceiver } from "./workload.js";

const EVENTS_AT_A_TIME = 10_000;

/**
 * Runs at the maximum rate for `minutes`, while retention deletes events as fast as they arrive.
 */
export async function soak(scope, { engine, minutes }) {
  const database = await newDatabase(scope, engine);
  const receiver = await startCountingReceiver(scope);
  const gateway = await startReknock(scope, database, receiver, { flags: ["--retention", "1m"] });
  const megabytes = async (table) => formatCount((await sizeOf(database, table)) / 1e6);

  const rows = [];
  for (let minute = 1; minute <= minutes; minute += 1) {
    const startedAt = performance.now();
    const steal = watchCpuSteal();
    let events = 0;
    for (; performance.now() - startedAt < 60_000; events += EVENTS_AT_A_TIME) {
      await measureRate(gateway, EVENTS_AT_A_TIME);
    }

    rows.push([
      minute,
      formatCount((events * 1000) / (performance.now() - startedAt)),
      await megabytes(),
      engine === "postgres" ? await megabytes("delivery_queue") : "-",
      formatCount(residentMegabytes(gateway.program.child.pid)),
    ]);
    console.error(rows.at(-1).join("  "), steal());
  }
  return markdownTable(
    ["Minute", "Events/s", "Database, MB", "Queue table, MB", "Memory, MB"],
    rows,
  );
}
