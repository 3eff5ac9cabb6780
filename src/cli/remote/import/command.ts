import type { Command } from "commander";
import type { Client } from "../../../client/index.ts";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { CommandError, EXIT } from "../errors.ts";
import { withInterruptMessage } from "../output.ts";
import { Progress } from "../progress.ts";
import { copyApplications } from "./applications.ts";
import type { ImportContext } from "./context.ts";
import { copyEventTypes } from "./event-types.ts";
import { ImportReport } from "./report.ts";
import { SvixReader } from "./svix-reader.ts";

const EXAMPLES = `
Examples:
  SVIX_AUTH_TOKEN=… reknock import svix --from https://api.eu.svix.com --dry-run
  SVIX_AUTH_TOKEN=… reknock import svix --from https://api.eu.svix.com

It only reads from Svix. Running it again brings the copy up to date.`;

const PROGRESS_EVERY_MS = 200;

interface Flags {
  from: string;
  dryRun?: boolean;
}

export function importCommand(): Command {
  const group = remoteCommand("import", "copy what is set up in another service", EXAMPLES);
  group
    .command("svix")
    .description("copy applications, endpoints and event types, with their ids and secrets")
    .requiredOption("--from <url>", "Svix's API; its token is read from SVIX_AUTH_TOKEN")
    .option("--dry-run", "only say what would be copied")
    .action(remoteAction(importSvix));
  return group;
}

async function importSvix({ client, flags, printResult }: CommandContext<Flags>): Promise<void> {
  const report = new ImportReport();
  let wait = { reason: "", progress: "" };
  const svix = new SvixReader(readUrl(flags.from.trim()), readToken(), (reason) => {
    wait = { reason, progress: report.progress() };
  });
  await assertMayImport(client);

  function describe(): string {
    const progress = report.progress();
    return progress === wait.progress ? `${progress}; waiting for Svix (${wait.reason})` : progress;
  }

  const isDryRun = flags.dryRun ?? false;
  await withInterruptMessage(
    () => `Stopped. ${report.progress()}. Run the same command again to finish.`,
    () => copyAll({ svix, client, report, isDryRun }, describe),
  );

  await printResult({ dryRun: isDryRun, ...report }, report.lines(isDryRun));
  if (report.notCopied.length > 0) process.exitCode = EXIT.incomplete;
}

async function copyAll(context: ImportContext, describe: () => string): Promise<void> {
  const progress = new Progress();
  const timer = setInterval(() => progress.show(null, describe()), PROGRESS_EVERY_MS);
  try {
    await copyEventTypes(context);
    await copyApplications(context);
  } finally {
    clearInterval(timer);
    progress.clear();
  }
}

async function assertMayImport(client: Client): Promise<void> {
  const { scope, tenant } = await client.caller();
  if (scope === "admin" && tenant === null) return;
  throw new CommandError("REKNOCK_API_KEY must be an admin key with no tenant.", EXIT.unauthorized);
}

function readUrl(url: string): string {
  if (/^https?:\/\/[^/@?#]+(\/[^?#]*)?$/i.test(url) && URL.canParse(url)) return url;
  throw new CommandError(
    '--from must be like "https://api.eu.svix.com", with no user or password.',
  );
}

function readToken(): string {
  const token = process.env.SVIX_AUTH_TOKEN?.trim() ?? "";
  if (/^[\x21-\x7e]+$/.test(token)) return token;

  const problem = token ? "has a space or a character that no token has" : "is not set";
  throw new CommandError(
    `SVIX_AUTH_TOKEN ${problem}. Set it to the token that your program gives to Svix's SDK.`,
    EXIT.unauthorized,
  );
}
