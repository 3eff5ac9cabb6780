import { createInterface } from "node:readline";
import type { Command } from "commander";
import { printable } from "../../model/errors.ts";
import { CommandError, EXIT } from "./errors.ts";

export interface ConfirmationFlags {
  yes?: boolean;
  dryRun?: boolean;
}

export function withYesFlag(command: Command): Command {
  return command.option("-y, --yes", "do not ask first");
}

export function withConfirmationFlags(command: Command): Command {
  return withYesFlag(command).option("--dry-run", "only count, and change nothing");
}

/** Asks the user to confirm `action`, such as "replay 3 dead letters". Throws unless confirmed. */
export async function confirm({ yes }: ConfirmationFlags, action: string): Promise<void> {
  if (yes) return;
  if (!process.stdin.isTTY) {
    const message = `This would ${action}, and there is no terminal to ask on. Add --yes to do it.`;
    throw new CommandError(message, EXIT.unconfirmed);
  }

  process.stderr.write(printable(`This will ${action}. Go on? [y/N] `));
  if (!/^y(es)?$/i.test(await readReply())) {
    throw new CommandError("Not confirmed, so nothing was changed.", EXIT.unconfirmed);
  }
}

async function readReply(): Promise<string> {
  const lines = createInterface({ input: process.stdin });
  const { value = "" } = await lines[Symbol.asyncIterator]().next();
  lines.close();
  return value.trim();
}
