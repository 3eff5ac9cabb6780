import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import { z } from "zod";
import { codeOf, quote, ReknockError } from "../model/errors.ts";
import { settingsSchema } from "../model/settings.ts";
import { parse } from "../model/validation.ts";
import type { Limits } from "../policy/rules.ts";
import { drawChart } from "../simulator/chart.ts";
import { COLUMNS, describeScenario, noteOnLimits, notesOn } from "../simulator/report.ts";
import { type Simulation, simulate } from "../simulator/simulate.ts";
import { flagName } from "./flags.ts";
import { numberFlag } from "./number-flag.ts";
import { rulesFromFlags, withRetryFlags } from "./retry-flags.ts";
import { scenarioFromFlags, withScenarioFlags } from "./scenario-flags.ts";
import { formatTable } from "./table.ts";

const EXAMPLES = `
Examples:
  reknock simulate
  reknock simulate --outage 1h --rate 20 --capacity 100 --cold-start 2m --svg outage.svg
  reknock simulate --failure-share 0.2 --failure-status 503 --preset fast --json`;

const { concurrency, perSecond } = settingsSchema.shape.limits.unwrap().shape;
const limitFlagsSchema = z
  .object({ concurrency: numberFlag(concurrency), perSecond: numberFlag(perSecond) })
  .partial();

export function simulateCommand(): Command {
  return withRetryFlags(withScenarioFlags(new Command("simulate")))
    .description("compare ways to retry through an outage, on a virtual clock")
    .optionsGroup("The lane's limits:")
    .option("--concurrency <count>", "requests in flight")
    .option("--per-second <number>", "requests a second")
    .optionsGroup("Output:")
    .option("--svg <file>", "also write a chart")
    .option("--json", "print JSON in place of the table")
    .addHelpText("after", EXAMPLES)
    .action(runSimulation);
}

async function runSimulation(options: { svg?: string; json?: boolean }): Promise<void> {
  const limits = parse(limitFlagsSchema, options, { rename: flagName });
  const rules = rulesFromFlags(options, limits);
  const simulation = simulate(scenarioFromFlags(options), rules);

  if (options.svg !== undefined) await writeChart(options.svg, drawChart(simulation));
  console.log(options.json ? JSON.stringify(simulation) : formatReport(simulation, rules.limits));
}

async function writeChart(path: string, svg: string): Promise<void> {
  try {
    await writeFile(path, svg);
  } catch (cause) {
    throw new ReknockError(
      "invalid_request",
      `--svg ${quote(path)} cannot be written (${codeOf(cause)}). ` +
        "Name a file in a folder that exists and that you may write to.",
      { cause },
    );
  }
}

function formatReport(simulation: Simulation, limits: Limits): string {
  const table = formatTable(
    ["Strategy", ...COLUMNS.map((column) => column.title)],
    simulation.results.map((result) => [
      result.label,
      ...COLUMNS.map((column) => column.format(result, simulation)),
    ]),
    { align: ["left", ...COLUMNS.map(() => "right" as const)] },
  );
  const notes = [...notesOn(simulation), ...noteOnLimits(simulation.scenario, limits)];
  return [...describeScenario(simulation.scenario), "", table, "", ...notes].join("\n");
}
