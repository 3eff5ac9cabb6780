import type { Command } from "commander";
import type { PortalLink } from "../../model/portal-link.ts";
import { type Call, remote, remoteCommand } from "./command.ts";
import { type Columns, moment } from "./format.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";
import { note } from "./output.ts";

const EXAMPLES = `
Examples:
  reknock portal-link --tenant acme --expires-in 24h
  reknock portal-link list
  reknock portal-link revoke lnk_…`;

const COLUMNS: Columns<PortalLink> = {
  Id: ({ id }) => id,
  Tenant: ({ tenant }) => tenant,
  Expires: ({ expiresAt }) => moment(expiresAt),
};

export function portalLinkCommand(): Command {
  const group = remoteCommand("portal-link", "make a link to a tenant's portal", EXAMPLES);

  group
    .command("create", { isDefault: true })
    .description("print a new link")
    .requiredOption("--tenant <name>", "whose destinations and history it opens")
    .option("--expires-in <duration>", "how long it works", "1h")
    .action(remote(create));
  group
    .command("list")
    .description("list the links that have not expired")
    .option("--tenant <name>", "only this tenant's")
    .addOption(limitFlag())
    .action(remote(list));
  group.command("revoke <id>").description("make a link stop working").action(remote(revoke));
  return group;
}

async function create({ client, flags, answer }: Call<{ tenant: string; expiresIn: string }>) {
  const link = await client.portalLinks.create({
    tenant: flags.tenant,
    expiresIn: flags.expiresIn,
  });
  note(`Created ${link.id}, which works until ${moment(link.expiresAt)}.`);
  await answer(link, [link.url]);
}

function list(call: Call<ListFlags & { tenant?: string }>): Promise<void> {
  return printList(
    call,
    (page) => call.client.portalLinks.iterate({ tenant: call.flags.tenant, ...page }),
    COLUMNS,
    "No links match.",
  );
}

async function revoke({ client, answer }: Call, id: string): Promise<void> {
  await client.portalLinks.revoke(id);
  await answer({ id, revoked: true }, [`Revoked ${id}.`]);
}
