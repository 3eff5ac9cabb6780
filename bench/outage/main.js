import { printChecks } from "../support/checks.js";
import { watchCpuSteal } from "../support/machine.js";
import { runBenchmark } from "../support/scope.js";
import { readOptions } from "./options.js";
import { SCENARIOS, STAGES } from "./scenarios.js";

const MAX_SCENARIO_MS = 800_000;

const { names, ...options } = readOptions();
const checksByName = new Map();

await runBenchmark(10 * MAX_SCENARIO_MS, async (rootScope) => {
  for (const tracks of STAGES) await Promise.all(tracks.map((track) => runTrack(rootScope, track)));
});
printReport();

async function runTrack(rootScope, track) {
  for (const name of track.filter((each) => names.includes(each))) {
    if (rootScope.signal.aborted) return;
    const startedAt = performance.now();
    const steal = watchCpuSteal();
    const checks = await rootScope
      .within(MAX_SCENARIO_MS, (scope) => SCENARIOS[name](scope, options))
      .catch((error) => [{ target: "Runs to its end", measured: error.message, met: false }]);

    checksByName.set(name, checks);
    const seconds = Math.round((performance.now() - startedAt) / 1000);
    console.error(`${name} took ${seconds} s (${steal()})`);
  }
}

function printReport() {
  const checks = names.flatMap((name) =>
    (checksByName.get(name) ?? []).map((check) => ({
      ...check,
      target: `${name}: ${check.target}`,
    })),
  );
  const trial = options.size < 1 ? ` A trial at ${options.size} of full size.` : "";
  printChecks(`Engine: ${options.engine}.${trial}`, checks);
}
