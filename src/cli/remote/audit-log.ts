import type { Command } from "commander";
import type { AuditEntry, AuditQuery } from "../../client/index.ts";
import { type CommandContext, remoteAction, remoteCommand } from "./command.ts";
import { toTime } from "./flag-parsers.ts";
import { type Columns, formatTimestamp, truncate } from "./format.ts";
import { type ListFlags, limitFlag, printList } from "./listing.ts";

const EXAMPLES = `
Examples:
  reknock audit-log --resource dst_…              who changed this destination
  reknock audit-log --action destination.read-secret --since 7d
  reknock audit-log --tenant acme --json          with the values before and after`;

const COLUMNS: Columns<AuditEntry> = {
  Time: ({ at }) => formatTimestamp(at),
  Actor: ({ actor }) => (actor.name ? `${truncate(actor.name, 30)} (${actor.id})` : actor.id),
  Action: ({ action }) => action,
  Resource: ({ resourceId }) => resourceId && truncate(resourceId, 40),
  Tenant: ({ tenant }) => tenant && truncate(tenant, 30),
  Changed: ({ changes }) => truncate(Object.keys(changes).join(", ")) || null,
};

type Flags = ListFlags &
  Pick<AuditQuery, "tenant" | "action" | "since" | "until"> & { actor?: string; resource?: string };

export function auditLogCommand(): Command {
  return remoteCommand("audit-log", "list who changed what, and who read a secret", EXAMPLES)
    .option("--tenant <name>", "only about this tenant")
    .option("--actor <id>", "only by this key or portal link")
    .option("--action <action>", "only this one, such as destination.update")
    .option("--resource <id>", "only about this id or name")
    .option("--since <time>", "a time, or a duration such as 2h", toTime)
    .option("--until <time>", "the same", toTime)
    .addOption(limitFlag())
    .action(remoteAction(list));
}

function list(context: CommandContext<Flags>): Promise<void> {
  const { tenant, actor: actorId, action, resource: resourceId, since, until } = context.flags;
  const filter = { tenant, actorId, action, resourceId, since, until };
  return printList(
    context,
    (page) => context.client.auditLog.iterate({ ...filter, ...page }),
    COLUMNS,
    "No entries match.",
  );
}
