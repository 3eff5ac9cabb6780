import { Command } from "commander";
import { type CopyResult, copyDatabase } from "../db/copy/copy-database.ts";
import { cannotCopy } from "../db/copy/table.ts";
import { engineOf } from "../db/engine.ts";
import { ReknockError } from "../model/errors.ts";
import { loggerFrom } from "../model/logger.ts";
import { formatCount, pluralize } from "./remote/format.ts";
import { print, printNote, withInterruptMessage } from "./remote/output.ts";
import { Progress } from "./remote/progress.ts";

const EXAMPLES = `
Stop the gateway first. The file is only read, and a copy that does not finish leaves the target
empty. Set PGPASSWORD to keep the password off the command line.

Example:
  reknock copy --from /var/lib/reknock/reknock.db --to postgres://reknock@db.example.com/app`;

const INTERRUPTED = "Stopped. A copy that did not finish leaves the target empty, so run it again.";

interface Flags {
  from: string;
  to: string;
}

const trim = (text: string) => text.trim();

export function copyCommand(): Command {
  return new Command("copy")
    .description("copy a stopped gateway's SQLite database into PostgreSQL")
    .requiredOption("--from <file>", "the SQLite file", trim)
    .requiredOption(
      "--to <url>",
      "the postgres:// URL of a database that Reknock has not used",
      trim,
    )
    .addHelpText("after", EXAMPLES)
    .configureOutput({ outputError: (text, write) => write(withoutValue(text)) })
    .action(async (flags: Flags) => {
      assertEngines(flags);
      const result = await withInterruptMessage(
        () => INTERRUPTED,
        () => copy(flags),
      );
      await print(describeResult(result));
    });
}

/** Commander quotes an unknown `--flag=value` whole, and the value may hold a password. */
function withoutValue(message: string): string {
  return message.replace(/^(error: unknown option '-[\w-]*).*'/s, "$1'");
}

/** No message quotes either value, because either may hold a password. */
function assertEngines({ from, to }: Flags): void {
  const [source, target] = [from, to].map(engineOrNull);
  if (source === "postgres" && target === "sqlite") {
    throw cannotCopy(
      "--from is a URL and --to is a file. Swap them: a copy goes only from SQLite to PostgreSQL.",
    );
  }
  if (source !== "sqlite") {
    throw cannotCopy("--from must be the path of a SQLite file, such as reknock.db.");
  }
  if (target !== "postgres") {
    throw cannotCopy("--to must be a URL such as postgres://user:password@host:5432/name.");
  }
}

function engineOrNull(database: string): ReturnType<typeof engineOf> | null {
  try {
    return engineOf(database);
  } catch {
    return null;
  }
}

async function copy({ from, to }: Flags): Promise<CopyResult> {
  const progress = new Progress();
  const logger = loggerFrom((_level, _fields, message) => printNote(withOwnFlags(message)));
  try {
    return await copyDatabase(from, to, logger, ({ activity, copiedRows, totalRows }) => {
      const rows = `${formatCount(copiedRows)} of ${pluralize(totalRows, "row")}`;
      progress.show(copiedRows / Math.max(totalRows, 1), `${rows}. ${activity}`);
    });
  } catch (error) {
    if (!(error instanceof ReknockError)) throw error;
    throw new ReknockError(error.code, withOwnFlags(error.message));
  } finally {
    progress.clear();
  }
}

/** Both engines' messages name `--database`, which this command does not have. */
function withOwnFlags(message: string): string {
  const isAboutFile = message.startsWith("Cannot open the database");
  return message.replaceAll("--database", isAboutFile ? "--from" : "--to");
}

function describeResult({ rows, skippedTables }: CopyResult): string[] {
  const skipped = skippedTables.map((name) => `Left out "${name}", which is not Reknock's table.`);
  return [
    `Copied ${pluralize(rows, "row")}, and checked that PostgreSQL holds the same values.`,
    ...skipped,
    "Start the gateway with that URL as --database, and the same REKNOCK_ENCRYPTION_KEY if it had one.",
    "Do not also run a gateway on the file: both would send the pending deliveries.",
  ];
}
