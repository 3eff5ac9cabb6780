import { statSync } from "node:fs";
import { Command } from "commander";
import { launch } from "../../test/support/program.js";
import { startCountingReceiver } from "../speed/workload.js";
import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { describeMachine } from "../support/machine.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount, markdownTable } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { DELIVERIES, startWithHistory } from "./dataset.js";

const SAMPLE_MS = 50;

const { size } = new Command("node bench/scale/copy.js")
  .description("Times `reknock copy` of a million deliveries. Run `npm run build` first.")
  .option("--size <share>", "shrink the history, for a trial run", Number, 1)
  .parse()
  .opts();

await runBenchmark(30 * 60_000, async (scope) => {
  const receiver = await startCountingReceiver(scope);
  const { gateway, database: file } = await startWithHistory(scope, "sqlite", receiver, size);
  const deadLetters = await countDeadLetters(gateway);
  await gateway.program.stop("SIGTERM");

  const url = await newDatabase(scope, "postgres");
  const { seconds, megabytes } = await timeCopy(scope, file, url);
  if ((await countDeadLetters(await startGateway(scope, url))) !== deadLetters) {
    throw new Error("A gateway on the copy counts other dead letters than one on the file.");
  }

  const figures = [
    formatCount(DELIVERIES * size),
    `${formatCount(statSync(file).size / 1e6)} MB`,
    `${seconds.toFixed(1)} s`,
    `${formatCount(megabytes)} MB`,
  ];
  console.log(describeMachine());
  console.log(markdownTable(["Deliveries", "File", "Time", "Peak memory"], [figures]));
});

async function countDeadLetters(gateway) {
  return JSON.stringify((await gateway.get("/v1/status")).deadLetters);
}

async function timeCopy(scope, file, url) {
  const startedAt = performance.now();
  const program = launch(["copy", "--from", file, "--to", url]);
  scope.defer(() => program.stop());
  program.child.stderr.pipe(process.stderr);

  let megabytes = 0;
  const sampler = setInterval(() => {
    try {
      megabytes = Math.max(megabytes, residentMegabytes(program.child.pid));
    } catch {
      // The process has just exited.
    }
  }, SAMPLE_MS);
  const code = await program.exited;
  clearInterval(sampler);

  if (code !== 0) throw new Error(`The copy ended with ${code}.`);
  return { seconds: (performance.now() - startedAt) / 1000, megabytes };
}
