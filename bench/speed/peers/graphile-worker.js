import { Logger, run } from "graphile-worker";
import { deliver, serve, storeUrl } from "./http.js";

// Uses the batching options that Graphile Worker's documentation recommends for speed.
const runner = await run({
  connectionString: storeUrl,
  logger: new Logger(() => () => {}),
  noHandleSignals: true,
  taskList: { webhook: deliver },
  preset: {
    worker: {
      concurrentJobs: 64,
      maxPoolSize: 16,
      localQueue: { size: 500, refetchDelay: { durationMs: 50, threshold: 100 } },
      completeJobBatchDelay: 10,
      failJobBatchDelay: 10,
    },
  },
});

await serve((event) => runner.addJob("webhook", event));
