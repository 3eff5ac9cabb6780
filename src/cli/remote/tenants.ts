import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import { ignoreNotFound } from "../../client/errors.ts";
import type { Client, Tenant, TenantPatch } from "../../client/index.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withYesFlag } from "./confirmation.ts";
import { CommandError } from "./errors.ts";
import { toObject } from "./flag-parsers.ts";
import { type Columns, formatFields, formatTimestamp, pluralize, truncate } from "./format.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";
import { withInterruptMessage } from "./output.ts";
import { POLL_MS } from "./polling.ts";

const EXAMPLES = `
Examples:
  reknock tenants create acme --display-name "Acme Ltd" --events-per-second 100
  reknock tenants update acme --retention 7d --events-per-second default
  reknock tenants delete acme --wait`;

const DEFAULT = "default";

const COLUMNS: Columns<Tenant> = {
  Name: ({ name }) => truncate(name, 40),
  "Display name": ({ displayName }) => truncate(displayName, 30),
  State: stateOf,
  Destinations: ({ usage }) => usage.destinations,
  Backlog: ({ usage }) => usage.backlog,
  "Dead letters": ({ usage }) => usage.deadLetters,
};

type Limit = number | typeof DEFAULT;

interface Flags {
  alias?: string;
  displayName?: string;
  metadata?: Record<string, unknown>;
  eventsPerSecond?: Limit;
  destinations?: Limit;
  concurrency?: Limit;
  retention?: string;
}

export function tenantsCommand(): Command {
  const group = remoteCommand("tenants", "manage customers and their limits", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list tenants")
    .option("--search <text>", "part of a name or a display name")
    .addOption(limitFlag())
    .action(remoteAction(list));
  subcommand("show <name>", "show its limits and usage").action(remoteAction(show));
  withSettings(
    subcommand("create <name>", "add one; a tenant that exists keeps its other settings"),
  ).action(remoteAction(create));
  withSettings(subcommand("update <name>", "change the settings that are given")).action(
    remoteAction(update),
  );
  withYesFlag(subcommand("delete <name>", "erase it and all that is its own"))
    .option("--wait", "wait until all is erased")
    .action(remoteAction(remove));
  return group;
}

function withSettings(command: Command): Command {
  const orDefault = `, or "${DEFAULT}"`;
  return command
    .option("--display-name <name>", "what to call it")
    .option("--alias <name>", 'a second name, for the Svix API; "" removes it')
    .option("--metadata <json>", "your own data; a null removes a key", toObject)
    .option("--events-per-second <count>", `how fast it may send${orDefault}`, toLimit)
    .option("--destinations <count>", `how many it may have${orDefault}`, toLimit)
    .option("--concurrency <count>", `its requests in flight, in all${orDefault}`, toLimit)
    .option("--retention <duration>", `how long its history is kept${orDefault}`);
}

function toLimit(text: string): Limit {
  if (text === DEFAULT) return text;
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError(`Give a whole number in digits only, or "${DEFAULT}".`);
}

function toPatch({ alias, displayName, metadata, retention, ...flags }: Flags) {
  const orNull = <Value>(value: Value | typeof DEFAULT) => (value === DEFAULT ? null : value);
  const limits = {
    eventsPerSecond: orNull(flags.eventsPerSecond),
    destinations: orNull(flags.destinations),
    concurrency: orNull(flags.concurrency),
  };
  return {
    alias: alias === "" ? null : alias,
    displayName,
    metadata,
    limits,
    retention: orNull(retention),
  } satisfies TenantPatch;
}

function list(context: CommandContext<ListFlags & { search?: string }>): Promise<void> {
  const { search } = context.flags;
  return printList(
    context,
    (page) => context.client.tenants.iterate({ search, ...page }),
    COLUMNS,
    "No tenants match.",
  );
}

async function show({ client, printResult }: CommandContext, name: string): Promise<void> {
  const tenant = await client.tenants.get(name);
  await printResult(tenant, describe(tenant));
}

async function create({ client, flags, printResult }: CommandContext<Flags>, name: string) {
  const save = (await find(client, name)) ? client.tenants.update : client.tenants.put;
  const tenant = await save(name, toPatch(flags));
  await printResult(tenant, describe(tenant));
}

async function update({ client, flags, printResult }: CommandContext<Flags>, name: string) {
  const { limits, ...others } = toPatch(flags);
  if (Object.values({ ...limits, ...others }).every((value) => value === undefined)) {
    throw new CommandError("Nothing to change. Give a setting, such as --events-per-second 100.");
  }

  const tenant = await client.tenants.update(name, { limits, ...others });
  await printResult(tenant, describe(tenant));
}

async function remove(
  context: CommandContext<ConfirmationFlags & { wait?: boolean }>,
  name: string,
) {
  const { client, flags, printResult } = context;
  const { usage } = await client.tenants.get(name);
  const destinations = pluralize(usage.destinations, "destination");
  const undelivered = `${pluralize(usage.backlog, "pending delivery")} and ${pluralize(usage.deadLetters, "dead letter")}`;
  await confirm(flags, `erase ${name} for good, with its history, ${destinations}, ${undelivered}`);

  await client.tenants.delete(name);
  const goesOn = `${name} is being erased. That is done when \`reknock tenants show\` no longer finds it.`;
  if (!flags.wait) return printResult({ name, erased: false }, [goesOn]);

  await withInterruptMessage(
    () => goesOn,
    async () => {
      while (await isBeingErased(client, name)) await sleep(4 * POLL_MS);
    },
  );
  await printResult({ name, erased: true }, [`Erased ${name}.`]);
}

/** A send can create the tenant anew as soon as its erasure is done. */
async function isBeingErased(client: Client, name: string): Promise<boolean> {
  return (await find(client, name))?.status === "erasing";
}

function find(client: Client, name: string): Promise<Tenant | null> {
  return client.tenants.get(name).catch(ignoreNotFound);
}

function stateOf({ status, health }: Tenant): string {
  if (status === "erasing") return status;
  if (health.failing > 0) return `${health.failing} failing`;
  return health.degraded > 0 ? `${health.degraded} degraded` : "healthy";
}

function describe(tenant: Tenant): string[] {
  const { limits, usage, metadata } = tenant;
  return formatFields({
    Name: tenant.name,
    Alias: tenant.alias,
    "Display name": tenant.displayName,
    State: stateOf(tenant),
    Destinations: usage.destinations,
    Backlog: usage.backlog,
    "Dead letters": usage.deadLetters,
    "Limit on events a second": limits.eventsPerSecond ?? DEFAULT,
    "Limit on destinations": limits.destinations ?? DEFAULT,
    "Limit on concurrency": limits.concurrency ?? DEFAULT,
    Retention: tenant.retention ?? DEFAULT,
    Metadata: Object.keys(metadata).length > 0 ? JSON.stringify(metadata) : null,
    Created: formatTimestamp(tenant.createdAt),
  });
}
