import { setTimeout as sleep } from "node:timers/promises";
import { PgBoss } from "pg-boss";
import { batched } from "./batcher.js";
import { deliver, serve, storeUrl } from "./http.js";

const QUEUE = "webhooks";
const FETCHERS = 2;

const boss = new PgBoss({ connectionString: storeUrl, max: 16 });
await boss.start();
await boss.createQueue(QUEUE);

// pg-boss's `work()` polls at most twice a second, so calling `fetch()` in a loop is faster.
async function keepFetching() {
  for (;;) {
    const jobs = await boss.fetch(QUEUE, { batchSize: 500 });
    await Promise.all(jobs.map((job) => deliver(job.data)));
    if (jobs.length > 0)
      await boss.complete(
        QUEUE,
        jobs.map((job) => job.id),
      );
    if (jobs.length < 100) await sleep(50);
  }
}
for (let count = 0; count < FETCHERS; count += 1) void keepFetching();

await serve(
  batched((events) =>
    boss.insert(
      QUEUE,
      events.map((data) => ({ data, retryLimit: 80 })),
    ),
  ),
);
