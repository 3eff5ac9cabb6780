import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildReleased } from "../../test/upgrade/released.js";
import { newDatabase } from "../support/database.js";
import { formatCount, markdownTable } from "../support/report.js";
import { percentile } from "../support/statistics.js";
import { startReknock } from "./contenders.js";
import { measure } from "./race.js";
import { startCountingReceiver } from "./workload.js";

/** A plain destination's rate in this checkout and at an earlier commit, in turns. */
export async function compareWithCommit(scope, engines, { against, rounds, seconds }) {
  const folder = mkdtempSync(join(tmpdir(), "reknock-bench-"));
  scope.defer(() => rmSync(folder, { recursive: true, force: true }));
  const bins = { earlier: buildReleased(folder, against), current: undefined };

  const rows = [];
  for (const engine of engines) {
    const results = [];
    for (let round = 0; round < rounds; round += 1) {
      const result = {};
      for (const name of round % 2 ? ["earlier", "current"] : ["current", "earlier"]) {
        result[name] = await scope.within(300_000, async (childScope) => {
          const receiver = await startCountingReceiver(childScope);
          const database = await newDatabase(childScope, engine);
          const gateway = await startReknock(childScope, database, receiver, { bin: bins[name] });
          return measure(gateway, seconds);
        });
      }
      results.push(result);
    }
    rows.push([engine, ...summarize(results)]);
  }
  return markdownTable(["Engine", `At ${against}`, "Now", "Ratio"], rows);
}

function summarize(results) {
  const ratios = results.map(({ earlier, current }) => current.rate / earlier.rate);
  const [median, least, most] = [percentile(ratios, 0.5), Math.min(...ratios), Math.max(...ratios)];
  const medianOf = (name, field) =>
    formatCount(
      percentile(
        results.map((result) => result[name][field]),
        0.5,
      ),
    );

  return [
    ...["earlier", "current"].map(
      (name) => `${medianOf(name, "rate")}/s, ${medianOf(name, "microseconds")} µs`,
    ),
    `${median.toFixed(2)} (${least.toFixed(2)} to ${most.toFixed(2)})`,
  ];
}
