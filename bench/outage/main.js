import { availableParallelism, cpus } from "node:os";
import { markdownTable } from "../support/report.js";
import { Scope } from "../support/scope.js";
import { readOptions } from "./options.js";
import { SCENARIOS, STAGES } from "./scenarios.js";

const LONGEST_SCENARIO_MS = 400_000;

const { names, ...options } = readOptions();
const everything = new Scope();
const checksByName = new Map();

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => everything.close().then(() => process.exit(1)));
}

for (const tracks of STAGES) await Promise.all(tracks.map(runTrack));
printReport();

async function runTrack(track) {
  for (const name of track.filter((each) => names.includes(each))) {
    if (everything.signal.aborted) return;
    const startedAt = performance.now();
    const checks = await everything
      .within(LONGEST_SCENARIO_MS, (scope) => SCENARIOS[name](scope, options))
      .catch((error) => [{ target: "Runs to its end", measured: error.message, met: false }]);

    checksByName.set(name, checks);
    console.error(`${name} took ${Math.round((performance.now() - startedAt) / 1000)} s`);
  }
}

function printReport() {
  const checks = names.flatMap((name) =>
    (checksByName.get(name) ?? []).map((check) => ({ name, ...check })),
  );
  const rows = checks.map(({ name, target, measured, met }) => [
    name,
    target,
    measured,
    met ? "yes" : "**no**",
  ]);

  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}`;
  const trial = options.size < 1 ? ` A trial at ${options.size} of full size.` : "";
  console.log(`Engine: ${options.engine}. Node ${process.version} on ${machine}.${trial}\n`);
  console.log(markdownTable(["Scenario", "Target", "Measured", "Met"], rows));
  if (checks.some(({ met }) => !met)) process.exitCode = 1;
}
