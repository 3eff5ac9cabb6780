import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { parseRetention } from "../model/duration.ts";
import { effectiveSettings, toRules } from "../model/effective-settings.ts";
import { SILENT } from "../model/logger.ts";
import { withBlanks } from "../model/tenant.ts";
import { withDatabaseTimeout } from "../model/timeout.ts";
import { HEARTBEAT_MS } from "../operations/access/running-processes.ts";
import type { ProcessDefaults } from "../operations/reports/processes.ts";
import type { Store } from "../operations/store.ts";
import type { Configuration } from "./options.ts";

const REMOVAL_TIMEOUT_MS = 1000;

/**
 * Keeps this process on the list of running ones, and warns when another has different defaults.
 * Returns the function that takes it off. A failure is ignored: other work reports a database outage.
 */
export async function startHeartbeat(store: Store, configuration: Configuration) {
  const { role, logger = SILENT } = configuration;
  const label = `${role} on ${hostname()}, pid ${process.pid}`;
  const self = { id: randomUUID(), label, defaults: defaultsOf(configuration) };
  let warnedOf: string[] = [];

  async function beat(): Promise<void> {
    const mismatches = await store.announceProcess(self);
    for (const mismatch of mismatches.filter(({ flag }) => !warnedOf.includes(flag))) {
      logger.warn(mismatch, `Processes that share this database have different ${mismatch.flag}`);
    }
    warnedOf = mismatches.map(({ flag }) => flag);
  }

  await beat().catch(() => {});
  const timer = setInterval(() => beat().catch(() => {}), HEARTBEAT_MS).unref();

  return async () => {
    clearInterval(timer);
    await withDatabaseTimeout(store.removeProcess(self.id), REMOVAL_TIMEOUT_MS).catch(() => {});
  };
}

function defaultsOf({ destinationDefaults, tenantDefaults }: Configuration): ProcessDefaults {
  const { limits, retention } = withBlanks(tenantDefaults);
  return {
    "--destination-defaults": {
      value: JSON.stringify(destinationDefaults),
      effect: toRules(effectiveSettings(destinationDefaults)),
    },
    "--tenant-defaults": {
      value: JSON.stringify(tenantDefaults),
      effect: { limits, retention: retention && String(parseRetention(retention)) },
    },
  };
}
