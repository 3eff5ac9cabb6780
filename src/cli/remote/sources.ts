import type { Command } from "commander";
import type { Source, SourceInput } from "../../client/index.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type ConfirmationFlags, confirm, withYesFlag } from "./confirmation.ts";
import { CommandError } from "./errors.ts";
import { toObject, toRate } from "./flag-parsers.ts";
import { type Columns, formatFields, formatPairs, formatTimestamp, truncate } from "./format.ts";
import { readSecret, STANDARD_INPUT } from "./input.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";
import { printNote } from "./output.ts";

const EXAMPLES = `
Examples:
  reknock sources create --name shop --provider stripe --secret - < secret.txt
  reknock sources create --name crm --provider hmac --secret - --hmac '{"header":"x-sig"}'
  reknock sources create --name till --provider token --secret - --token '{"query":"key"}'
  reknock sources update src_… --id-path data.id --per-second 50
  reknock sources show src_…                   says why requests were refused
  reknock sources rotate-secret src_… --overlap 1h < new-secret.txt`;

const PROVIDERS =
  "github, stripe, shopify, slack, twilio, meta, mailgun, pagerduty, gitlab, teams, " +
  "standard-webhooks, hmac, basic, token or none";
const HMAC =
  "for hmac: header, hash, encoding, secretEncoding, content, timestampHeader, idHeader, typeHeader";
const SECRET = 'the one that the provider signs with or sends; "-" reads standard input';

const COLUMNS: Columns<Source> = {
  Id: ({ id }) => id,
  Name: ({ name }) => truncate(name, 30),
  Provider: ({ provider }) => provider,
  Tenant: ({ tenant }) => truncate(tenant, 30),
  State: ({ health }) => health.state,
  Refused: ({ refusals }) => refusals.count,
  URL: ({ url }) => url,
};

type Flags = Omit<SourceInput, "id" | "limits"> & { id?: string; perSecond?: number | typeof NONE };

/** The value of a flag that removes a setting. */
const NONE = "none";

export function sourcesCommand(): Command {
  const group = remoteCommand("sources", "manage the URLs that providers send to", EXAMPLES);
  const subcommand = (name: string, summary: string) => group.command(name).description(summary);

  subcommand("list", "list sources")
    .option("--tenant <name>", "only this tenant's")
    .option("--troubled", "only those that refuse every request, or feed no destination")
    .addOption(limitFlag())
    .action(remoteAction(list));
  withSettingFlags(subcommand("create", "add one, and print its URL"))
    .requiredOption("--name <name>", "what to call it")
    .requiredOption("--provider <provider>", PROVIDERS)
    .option("--tenant <name>", "whose it is")
    .option("--id <id>", "an id of your own; a source that has it is replaced")
    .action(remoteAction(create));
  subcommand("show <id>", "show it, with its last refusal").action(remoteAction(show));
  withSettingFlags(subcommand("update <id>", "change the settings that are given"))
    .option("--name <name>", "what to call it")
    .option("--provider <provider>", PROVIDERS)
    .action(remoteAction(update));
  withYesFlag(subcommand("delete <id>", "delete it, and keep its events")).action(
    remoteAction(remove),
  );
  subcommand("rotate-secret <id>", "take the provider's new secret")
    .option("--secret <secret>", SECRET, STANDARD_INPUT)
    .option("--overlap <duration>", "how long the old secret is also accepted", "24h")
    .action(remoteAction(rotateSecret));
  return group;
}

function withSettingFlags(command: Command): Command {
  return command
    .option("--secret <secret>", SECRET)
    .option("--tolerance <duration>", "how far a signed timestamp may be from now")
    .option("--hmac <json>", HMAC, toObject)
    .option("--token <json>", "for token: header or query", toObject)
    .option("--verify-token <text>", 'for meta; "-" reads standard input')
    .option("--id-path <path>", `where the body has the event's id, or "none"`)
    .option("--type-path <path>", `where the body has the event's type, or "none"`)
    .option("--per-second <rate>", 'answer 429 to events beyond this rate, or "none"', (text) =>
      text === NONE ? NONE : toRate(text),
    );
}

async function settingsOf(flags: Partial<Flags>) {
  const { tolerance, hmac, token, idPath, typePath, perSecond } = flags;
  if (flags.secret === STANDARD_INPUT && flags.verifyToken === STANDARD_INPUT) {
    throw new CommandError('Only one of --secret and --verify-token can be "-".');
  }

  return {
    tolerance,
    hmac,
    token,
    secret: await readSecret(flags.secret),
    verifyToken: await readSecret(flags.verifyToken ?? undefined),
    idPath: idPath === NONE ? null : idPath,
    typePath: typePath === NONE ? null : typePath,
    limits: perSecond ? { perSecond: perSecond === NONE ? null : perSecond } : undefined,
  };
}

function list(context: CommandContext<ListFlags & { tenant?: string; troubled?: boolean }>) {
  const { tenant, troubled } = context.flags;
  return printList(
    context,
    (page) => context.client.sources.iterate({ tenant, troubled, ...page }),
    COLUMNS,
    "No sources match. Add one with `reknock sources create`.",
  );
}

async function create({ client, flags, printResult }: CommandContext<Flags>): Promise<void> {
  const { id, name, provider, tenant } = flags;
  const input = { name, provider, tenant, ...(await settingsOf(flags)) };
  const source = await (id === undefined
    ? client.sources.create(input)
    : client.sources.put(id, input));

  await printResult(source, describe(source));
  if (!flags.json) printNote(`Give the provider that URL, and a destination --source ${source.id}`);
}

async function show({ client, printResult }: CommandContext, id: string): Promise<void> {
  const source = await client.sources.get(id);
  await printResult(source, describe(source));
}

async function update(
  { client, flags, printResult }: CommandContext<Partial<Flags>>,
  id: string,
): Promise<void> {
  const patch = { name: flags.name, provider: flags.provider, ...(await settingsOf(flags)) };
  if (Object.values(patch).every((value) => value === undefined)) {
    throw new CommandError("Nothing to change. Give a setting, such as --name or --secret.");
  }

  const source = await client.sources.update(id, patch);
  await printResult(source, describe(source));
}

async function remove(
  { client, flags, printResult }: CommandContext<ConfirmationFlags>,
  id: string,
) {
  const { url } = await client.sources.get(id);
  await confirm(flags, `delete ${id}, so that ${url} takes no more events`);
  await client.sources.delete(id);
  await printResult({ id, deleted: true }, [`Deleted ${id}. Its events are kept.`]);
}

async function rotateSecret(
  context: CommandContext<{ secret: string; overlap: string }>,
  id: string,
) {
  const { overlap } = context.flags;
  const secret = (await readSecret(context.flags.secret)) ?? "";
  const source = await context.client.sources.rotateSecret(id, { secret, overlap });
  await context.printResult(source, [`Rotated. The old secret is also accepted for ${overlap}.`]);
}

function describe({ refusals, ...source }: Source): string[] {
  return formatFields({
    Id: source.id,
    URL: source.url,
    Name: source.name,
    Provider: source.provider,
    Tenant: source.tenant,
    State: source.health.state,
    Tolerance: source.tolerance,
    HMAC: source.hmac && formatPairs(source.hmac),
    Token: source.token && formatPairs(source.token),
    "Verify token": source.verifyToken,
    "Id path": source.idPath,
    "Type path": source.typePath,
    "Per second": source.limits.perSecond,
    Refused: refusals.count,
    "Last refusal": refusals.lastAt && `${formatTimestamp(refusals.lastAt)}: ${refusals.lastCause}`,
  });
}
