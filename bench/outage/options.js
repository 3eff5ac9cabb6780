import { Argument, Command, InvalidArgumentError, Option } from "commander";
import { ENGINES } from "../support/database.js";
import { SCENARIOS } from "./scenarios.js";

export function readOptions() {
  const all = Object.keys(SCENARIOS);
  const command = new Command("npm run bench:outage --")
    .description("Measures outages with real processes, and prints each target beside its figure.")
    .addArgument(new Argument("[scenarios...]", "which to run; all if none is named").choices(all))
    .addOption(new Option("--engine <name>", "the database").choices(ENGINES).default("sqlite"))
    .option("--size <share>", "shrink backlogs and durations, for a trial run", parseSize, 1)
    .parse();

  return { ...command.opts(), names: command.args.length > 0 ? command.args : all };
}

function parseSize(text) {
  const size = Number(text);
  if (size >= 0.05 && size <= 1) return size;
  throw new InvalidArgumentError("It must be a number from 0.05 to 1.");
}
