import { Queue, Worker } from "bullmq";
import { batched } from "./batcher.js";
import { deliver, serve, storeUrl } from "./http.js";

const { hostname: host, port } = new URL(storeUrl);
const connection = { host, port: Number(port), enableAutoPipelining: true };

// Finished jobs are dropped and no event stream is kept, which is less than Reknock records.
const queue = new Queue("webhooks", {
  connection,
  streams: { events: { maxLen: 1 } },
  defaultJobOptions: { attempts: 80, removeOnComplete: true },
});
const worker = new Worker("webhooks", (job) => deliver(job.data), { connection, concurrency: 256 });
await worker.waitUntilReady();

await serve(batched((events) => queue.addBulk(events.map((data) => ({ name: "webhook", data })))));
