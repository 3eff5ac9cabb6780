import { Command } from "commander";
import { ReknockError } from "../model/errors.ts";
import { VERSION } from "../model/version.ts";
import { backupCommand } from "./backup.ts";
import { tidyEnvironment } from "./environment.ts";
import { keysCommand } from "./keys.ts";
import { listenCommand } from "./listen.ts";
import { scheduleCommand } from "./schedule.ts";
import { serveCommand } from "./serve.ts";
import { simulateCommand } from "./simulate.ts";

const program = new Command("reknock")
  .description("A webhook gateway that stores, signs, retries and replays.")
  .version(VERSION)
  .addCommand(serveCommand())
  .addCommand(listenCommand())
  .addCommand(keysCommand())
  .addCommand(backupCommand())
  .addCommand(scheduleCommand())
  .addCommand(simulateCommand());

tidyEnvironment(process.env);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ReknockError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
