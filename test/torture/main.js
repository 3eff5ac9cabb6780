import { Command, InvalidArgumentError, Option } from "commander";
import { findPostgres } from "../support/postgres-cluster.js";
import { check } from "./checker/check.js";
import { torture } from "./run.js";
import { summarize } from "./summary.js";

const command = new Command("npm run torture --")
  .description("Sends events through real processes while breaking them, and checks the outcome.")
  .addOption(new Option("--engine <name>").choices(["sqlite", "postgres"]).default("sqlite"))
  .option("--events <count>", "events to have acknowledged", atLeast(100), 20_000)
  .option("--faults <count>", "faults to spread over them", atLeast(0), 10)
  .option("--workers <count>", "worker processes, beside one for the API", atLeast(1), 3)
  .option("--seed <number>", "decides the traffic, the answers and the faults", atLeast(0), 1)
  .option("--upgrade", "begin on the release of format 1, and upgrade half way")
  .option("--minutes <count>", "when to give up", atLeast(1), 30)
  .parse();

function atLeast(min) {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${min} or more.`);
  };
}

function showProgress({ traffic, arrivals }) {
  const seconds = Math.round(process.uptime());
  console.error(`${seconds} s: ${traffic.acknowledged} events, ${arrivals.length} requests`);
}

const options = command.opts();
if (options.engine === "postgres" && !findPostgres()) {
  command.error("PostgreSQL's server is not installed: `pg_config --bindir` must lead to initdb.");
}

const interruption = new AbortController();
for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  process.on(name, () => interruption.abort(new Error(`Stopped by ${name}.`)));
}

try {
  const record = await torture(options, { signal: interruption.signal, onProgress: showProgress });
  const verdict = check(record);
  console.log(summarize(options, record, verdict));
  process.exitCode = verdict.findings.length === 0 ? 0 : 1;
} catch (error) {
  console.error(`No verdict. ${error.message}`);
  process.exitCode = 2;
}
