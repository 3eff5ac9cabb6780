import type { Command } from "commander";
import type { PortalLink } from "../../model/portal-link.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { type Columns, formatTimestamp } from "./format.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";
import { printNote } from "./output.ts";

const EXAMPLES = `
Examples:
  reknock portal-link --tenant acme --expires-in 24h
  reknock portal-link list
  reknock portal-link revoke lnk_…`;

const COLUMNS: Columns<PortalLink> = {
  Id: ({ id }) => id,
  Tenant: ({ tenant }) => tenant,
  Expires: ({ expiresAt }) => formatTimestamp(expiresAt),
};

export function portalLinkCommand(): Command {
  const group = remoteCommand("portal-link", "make a link to a tenant's portal", EXAMPLES);

  group
    .command("create", { isDefault: true })
    .description("print a new link")
    .requiredOption("--tenant <name>", "whose destinations and history it opens")
    .option("--expires-in <duration>", "how long it works", "1h")
    .action(remoteAction(create));
  group
    .command("list")
    .description("list the links that have not expired")
    .option("--tenant <name>", "only this tenant's")
    .addOption(limitFlag())
    .action(remoteAction(list));
  group.command("revoke <id>").description("make a link stop working").action(remoteAction(revoke));
  return group;
}

async function create({
  client,
  flags,
  printResult,
}: CommandContext<{ tenant: string; expiresIn: string }>) {
  const link = await client.portalLinks.create({
    tenant: flags.tenant,
    expiresIn: flags.expiresIn,
  });
  printNote(`Created ${link.id}, which works until ${formatTimestamp(link.expiresAt)}.`);
  await printResult(link, [link.url]);
}

function list(context: CommandContext<ListFlags & { tenant?: string }>): Promise<void> {
  return printList(
    context,
    (page) => context.client.portalLinks.iterate({ tenant: context.flags.tenant, ...page }),
    COLUMNS,
    "No links match.",
  );
}

async function revoke({ client, printResult }: CommandContext, id: string): Promise<void> {
  await client.portalLinks.revoke(id);
  await printResult({ id, revoked: true }, [`Revoked ${id}.`]);
}
