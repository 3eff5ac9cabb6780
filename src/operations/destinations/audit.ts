import type { Transaction } from "../../db/transaction.ts";
import type { AuditEntry } from "../../model/audit.ts";
import { changesBetween } from "../../model/changes.ts";
import type { DestinationConfig, Target } from "../../model/destination.ts";
import { MASK, mask } from "../../model/mask.ts";
import { subscriptionOf } from "../../model/topics.ts";
import { audit } from "../access/audit-log.ts";

interface Audited {
  id: string;
  tenant: string;
  config: DestinationConfig;
  target: Target;
}

/** Logs an action on a destination. `before` and `after` are null where it does not exist. */
export function auditDestination(
  tx: Transaction,
  action: Extract<AuditEntry["action"], `destination.${string}`>,
  destination: Audited,
  versions: { before: Audited | null; after: Audited | null } = { before: null, after: null },
): Promise<void> {
  const { before, after } = versions;
  const changes = changesBetween(
    before && fieldsOf(before),
    after && fieldsOf(after),
    (fields) => ({
      ...fields,
      ...mask(fields),
      secret: MASK,
    }),
  );
  const isOperatorOnly = [destination, before].some(
    (version) => version && subscriptionOf(version.config).sources.includes("system"),
  );
  const { id, tenant } = destination;
  return audit(tx, { action, resourceId: id, tenant, changes, isOperatorOnly });
}

function fieldsOf({ config, target: { url, headers, secret } }: Audited) {
  const { description, timeout, retry, breaker, limits } = config;
  return {
    url,
    headers,
    secret,
    description,
    ...subscriptionOf(config),
    timeout,
    retry,
    breaker,
    limits,
  };
}
