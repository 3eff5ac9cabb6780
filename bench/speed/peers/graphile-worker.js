import { Logger, makeWorkerUtils, run } from "graphile-worker";
import { batched } from "./batcher.js";
import { deliver, serve, storeUrl } from "./http.js";

// Uses the batching options that Graphile Worker's documentation recommends for speed.
await run({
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

const { addJobs } = await makeWorkerUtils({ connectionString: storeUrl });
await serve(
  batched((events) => addJobs(events.map((payload) => ({ identifier: "webhook", payload })))),
);
