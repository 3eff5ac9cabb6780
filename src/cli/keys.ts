import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command } from "commander";
import { engineOf } from "../db/engine.ts";
import { Keys } from "../gateway/keys.ts";
import { openConfiguredStore } from "../gateway/open-store.ts";
import { type Configuration, configure } from "../gateway/options.ts";
import { printable, quote, ReknockError } from "../model/errors.ts";
import { type ApiKey, keyInput } from "../model/key.ts";
import { SILENT } from "../model/logger.ts";
import { OPERATOR } from "../model/principal.ts";
import { parse } from "../model/validation.ts";
import { databaseSetting, errorWordingOf } from "./environment.ts";
import { formatTable } from "./table.ts";

const EXAMPLES = `
These work on the database itself, whether or not a gateway is running.

Examples:
  reknock keys create --scope send --name billing
  reknock keys create --scope admin --tenant acme --expires-in 90d
  reknock keys list --database /var/lib/reknock/reknock.db`;

export function keysCommand(): Command {
  const keys = new Command("keys").description("manage API keys").addHelpText("after", EXAMPLES);
  const subcommand = (name: string, description: string) =>
    keys
      .command(name)
      .description(description)
      .addOption(databaseSetting())
      .option("--json", "print JSON");

  subcommand("create", "make a key, and print it this once")
    .option(
      "--scope <scope>",
      "admin, send (events only), read (no secrets or changes) or metrics",
      "admin",
    )
    .option("--tenant <name>", "the only tenant that it may act for")
    .option("--expires-in <duration>", "how long it works (default: until it is revoked)")
    .option("--name <name>", "what the key is for")
    .action((_flags, command: Command) => create(command));
  subcommand("list", "list keys").action((_flags, command: Command) => list(command));
  subcommand("revoke <id>", "make a key stop working, given its id or the key itself").action(
    (id, _flags, command: Command) => revoke(id, command),
  );
  return keys;
}

async function create(command: Command): Promise<void> {
  const { name, scope, tenant, expiresIn, json } = command.opts();
  const input = parse(keyInput, { name, scope, tenant, expiresIn }, errorWordingOf(command));
  const isNew = isMissingFile(command);
  const created = await withKeys(command, false, (keys) => keys.create(input));
  if (json) return console.log(JSON.stringify(created));

  // Only the key goes to standard output, so that a script can capture it.
  const forTenant = created.tenant === null ? "" : ` for the tenant ${quote(created.tenant)}`;
  const what = `${created.id} with the scope ${created.scope}${forTenant}`;
  const where = `${isNew ? "the new database " : ""}${describeDatabase(command)}`;
  console.error(`Created ${what} in ${where}. The key is shown only once:`);
  console.log(created.key);
}

async function list(command: Command): Promise<void> {
  const all = await withKeys(command, true, listAll);
  if (command.opts().json) return console.log(JSON.stringify(all));
  if (all.length === 0)
    return console.log('There are no keys. Make one with "reknock keys create".');

  console.log(
    formatTable(
      ["Id", "Name", "Scope", "Ends in", "Created", "Revoked", "Tenant", "Expires", "Last used"],
      all.map(toRow),
    ),
  );
}

async function revoke(id: string, command: Command): Promise<void> {
  const revoked = await withKeys(command, true, (keys) => keys.revoke(id));
  console.log(command.opts().json ? JSON.stringify(revoked) : `Revoked ${revoked.id}.`);
}

async function listAll(keys: Keys, cursor?: string): Promise<ApiKey[]> {
  const { data, nextCursor } = await keys.list({ limit: 1000, cursor });
  return nextCursor ? [...data, ...(await listAll(keys, nextCursor))] : data;
}

function toRow(key: ApiKey): string[] {
  const { id, name, scope, hint, createdAt, revokedAt, tenant, expiresAt, lastUsedAt } = key;
  const cells = [id, name, scope, hint, createdAt, revokedAt, tenant, expiresAt, lastUsedAt];
  return cells.map((cell) => cell ?? "");
}

/**
 * Names the database in a message. A SQLite path is absolute, so that the user notices a run in the
 * wrong folder. A PostgreSQL URL is not shown, because it may contain a password.
 */
function describeDatabase(command: Command): string {
  const { database } = configurationOf(command);
  return engineOf(database) === "sqlite" ? printable(resolve(database)) : "PostgreSQL";
}

function isMissingFile(command: Command): boolean {
  const { database } = configurationOf(command);
  return engineOf(database) === "sqlite" && !existsSync(database);
}

/** Someone who has set `REKNOCK_URL` and named no database expects that gateway's keys. */
function assertNotMeantForUrl(command: Command): void {
  const isUnnamed = command.getOptionValueSource("database") === "default";
  if (!process.env.REKNOCK_URL || !isUnnamed) return;

  const database = describeDatabase(command);
  if (!isMissingFile(command)) {
    console.error(`Using ${database}. \`reknock keys\` does not go through REKNOCK_URL.`);
    return;
  }
  throw new ReknockError(
    "invalid_configuration",
    `\`reknock keys\` works on the gateway's database, not through REKNOCK_URL, and ${database} ` +
      "does not exist. Run it where the gateway runs, and name its database with --database.",
  );
}

function configurationOf(command: Command): Configuration {
  // Opening a database upgrades it, so show the upgrade's log lines.
  const logger = { ...SILENT, info: (_fields: object, message: string) => console.error(message) };
  return configure({ database: command.opts().database, logger }, errorWordingOf(command));
}

async function withKeys<Result>(
  command: Command,
  mustExist: boolean,
  use: (keys: Keys) => Promise<Result>,
): Promise<Result> {
  assertNotMeantForUrl(command);
  const store = await openConfiguredStore(configurationOf(command), { mustExist });
  const actor = { kind: "cli", id: "cli", name: null } as const;
  return use(new Keys(store.actingAs({ ...OPERATOR, actor }))).finally(() => store.close());
}
