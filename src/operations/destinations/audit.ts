import type { Transaction } from "../../db/transaction.ts";
import type { AuditEntry } from "../../model/audit.ts";
import { changesBetween } from "../../model/changes.ts";
import { MASK } from "../../model/mask.ts";
import { viewOfTarget } from "../../model/target-view.ts";
import { subscriptionOf } from "../../model/topics.ts";
import { audit } from "../access/audit-log.ts";
import type { DestinationDraft } from "./destinations.ts";

/** Logs an action on a destination. `before` and `after` are null where it does not exist. */
export function auditDestination(
  tx: Transaction,
  action: Extract<AuditEntry["action"], `destination.${string}`>,
  destination: DestinationDraft,
  versions: { before: DestinationDraft | null; after: DestinationDraft | null } = {
    before: null,
    after: null,
  },
): Promise<void> {
  const { before, after } = versions;
  const changes = changesBetween(
    before && fieldsOf(before),
    after && fieldsOf(after),
    withSecretsMasked,
  );
  const isOperatorOnly = [destination, before].some(
    (version) => version && subscriptionOf(version.config).sources.includes("system"),
  );
  const { id, tenant } = destination;
  return audit(tx, { action, resourceId: id, tenant, changes, isOperatorOnly });
}

function fieldsOf({ config, target }: DestinationDraft) {
  const { url, headers, secret, transform, signing, auth, tls } = target;
  const { alias, description, metadata, channels, filter, timeout, retry, breaker, limits } =
    config;
  return {
    url,
    headers,
    secret,
    alias,
    description,
    metadata,
    ...subscriptionOf(config),
    channels,
    filter,
    transform,
    signing,
    auth,
    tls,
    timeout,
    retry,
    breaker,
    limits,
  };
}

/** A transform is masked too. It may hold a credential, and the log is not encrypted. */
function withSecretsMasked(fields: ReturnType<typeof fieldsOf>) {
  const view = viewOfTarget({ ...fields, retiring: [] });
  const transform = view.transform && { ...view.transform, body: MASK };
  return { ...fields, ...view, transform, secret: MASK };
}
