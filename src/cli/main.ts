import { Command } from "commander";
import { ReknockError } from "../model/errors.ts";
import { VERSION } from "../model/version.ts";
import { cleanEnvironment } from "./clean-environment.ts";
import { withCommandFirst } from "./flags.ts";

type Loaders = Record<string, () => Promise<Command>>;

// Only the command that was named is loaded, so that a client does not wait for the server's code.

const LOCAL: Loaders = {
  serve: async () => (await import("./serve.ts")).serveCommand(),
  demo: async () => (await import("./demo.ts")).demoCommand(),
  listen: async () => (await import("./listen.ts")).listenCommand(),
  keys: async () => (await import("./keys.ts")).keysCommand(),
  backup: async () => (await import("./backup.ts")).backupCommand(),
  copy: async () => (await import("./copy.ts")).copyCommand(),
  schedule: async () => (await import("./schedule.ts")).scheduleCommand(),
  simulate: async () => (await import("./simulate.ts")).simulateCommand(),
};

const REMOTE: Loaders = {
  status: async () => (await import("./remote/status/command.ts")).statusCommand(),
  send: async () => (await import("./remote/send/command.ts")).sendCommand(),
  tail: async () => (await import("./remote/tail.ts")).tailCommand(),
  forward: async () => (await import("./remote/forward/command.ts")).forwardCommand(),
  destinations: async () =>
    (await import("./remote/destinations/command.ts")).destinationsCommand(),
  sources: async () => (await import("./remote/sources.ts")).sourcesCommand(),
  events: async () => (await import("./remote/events/command.ts")).eventsCommand(),
  deliveries: async () => (await import("./remote/deliveries/command.ts")).deliveriesCommand(),
  "dead-letters": async () =>
    (await import("./remote/dead-letters/command.ts")).deadLettersCommand(),
  replay: async () => (await import("./remote/replay.ts")).replayCommand(),
  backfill: async () => (await import("./remote/backfill.ts")).backfillCommand(),
  replays: async () => (await import("./remote/replays.ts")).replaysCommand(),
  purge: async () => (await import("./remote/purge.ts")).purgeCommand(),
  jobs: async () => (await import("./remote/jobs.ts")).jobsCommand(),
  tenants: async () => (await import("./remote/tenants.ts")).tenantsCommand(),
  "event-types": async () => (await import("./remote/event-types.ts")).eventTypesCommand(),
  "audit-log": async () => (await import("./remote/audit-log.ts")).auditLogCommand(),
  import: async () => (await import("./remote/import/command.ts")).importCommand(),
  "portal-link": async () => (await import("./remote/portal-link.ts")).portalLinkCommand(),
};

const GROUPS = {
  "On this machine:": LOCAL,
  "On a running gateway (--url or REKNOCK_URL, and REKNOCK_API_KEY):": REMOTE,
};

cleanEnvironment(process.env);

const args = withCommandFirst(process.argv.slice(2));
const [commandName = ""] = args;
const isKnown = Object.hasOwn({ ...LOCAL, ...REMOTE }, commandName);

const program = new Command("reknock")
  .description("A webhook gateway that stores, signs, retries and replays.")
  .version(VERSION);

for (const [heading, loaders] of Object.entries(GROUPS)) {
  program.commandsGroup(heading);
  for (const [name, load] of Object.entries(loaders)) {
    if (name === commandName || !isKnown) program.addCommand(await load());
  }
}

try {
  await program.parseAsync(args, { from: "user" });
} catch (error) {
  if (!(error instanceof ReknockError)) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}
