import { statSync } from "node:fs";
import { Command } from "commander";
import { engineOf } from "../db/engine.ts";
import { backUp } from "../db/sqlite/backup.ts";
import { printable, ReknockError } from "../model/errors.ts";
import { formatSize } from "../model/size.ts";
import { databaseSetting } from "./environment.ts";

const EXAMPLES = `
Example:
  reknock backup /backups/reknock-monday.db --database /var/lib/reknock/reknock.db

To restore: stop the gateway, move away the database with its -wal and -shm files, and copy the
backup into its place.`;

export function backupCommand(): Command {
  return new Command("backup")
    .description("copy a SQLite database, also while the gateway runs")
    .argument("<file>", "the backup to write; it must not exist yet")
    .addOption(databaseSetting())
    .addHelpText("after", EXAMPLES)
    .action((file: string, { database }: { database: string }) => {
      if (engineOf(database) === "postgres") {
        throw new ReknockError(
          "invalid_configuration",
          "This command is for SQLite. For PostgreSQL, use pg_dump --schema=reknock.",
        );
      }
      backUp(database, file);
      console.log(`Wrote ${printable(file)} (${formatSize(statSync(file).size)}).`);
    });
}
