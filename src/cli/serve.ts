import { Command } from "commander";
import { type Runtime, startRuntime } from "../gateway/gateway.ts";
import { configure } from "../gateway/options.ts";
import { urlOf } from "../http/own-url.ts";
import { buildServer } from "../http/server.ts";
import { errorWordingOf } from "./environment.ts";
import { explainListenError } from "./listen-error.ts";
import { createLogger } from "./logger.ts";
import { addServeSettings, readServeSettings } from "./serve-settings.ts";
import { waitForStopSignal } from "./signals.ts";
import { devWelcome, firstKeyNotice } from "./welcome.ts";

type Settings = ReturnType<typeof readServeSettings>;

const EXAMPLES = `
REKNOCK_API_KEY, if set, is accepted as an admin key.
REKNOCK_ENCRYPTION_KEY, if set, encrypts secrets and header values in the database.
REKNOCK_PREVIOUS_ENCRYPTION_KEY, beside a new key, moves them from the old one.

Examples:
  reknock serve --dev
  reknock serve --host 0.0.0.0 --database /var/lib/reknock/reknock.db
  reknock serve --destination-defaults '{"retry":{"preset":"patient"}}'`;

export function serveCommand(): Command {
  return addServeSettings(new Command("serve"))
    .description("run the gateway")
    .addHelpText("after", EXAMPLES)
    .action((_flags, command: Command) => serve(command));
}

async function serve(command: Command): Promise<void> {
  const settings = readServeSettings(command);
  const { host, port, publicUrl, frameOrigins } = settings;
  const logger = await createLogger(settings.logLevel);
  const configuration = configure({ ...settings.gateway, logger }, errorWordingOf(command));

  const stopping = waitForStopSignal();
  const gateway = await startRuntime(configuration);
  const server = await buildServer(gateway, {
    logger: logger.child({}, { level: settings.logLevel === "silent" ? "silent" : "error" }),
    publicUrl,
    frameOrigins,
  });
  if (settings.apiKey) gateway.authenticator.addProcessKey(settings.apiKey);

  try {
    await server.listen({ host, port }).catch((error) => explainListenError(error, host, port));
    const url = urlOf(server.server);
    await printWelcome(gateway, settings, publicUrl ?? url);
    logger.info({ url, role: configuration.role }, "Reknock is ready");

    const signal = await stopping;
    logger.info({ signal }, "Stopping, once the requests in flight have finished");
  } finally {
    gateway.stopClaiming();
    await server.close();
    await gateway.close();
  }
  logger.info("Stopped");
}

/** Call this after listening: the first key is shown only once, so a failed start would lose it. */
async function printWelcome(gateway: Runtime, settings: Settings, url: string): Promise<void> {
  if (settings.dev) {
    console.log(devWelcome(url, gateway.authenticator.addProcessKey()));
  } else if (!settings.apiKey && gateway.configuration.role !== "worker") {
    const key = await gateway.authenticator.createFirstKey();
    if (key) console.log(firstKeyNotice(key));
  }
}
