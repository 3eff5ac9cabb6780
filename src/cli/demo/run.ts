import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { type Runtime, startRuntime } from "../../gateway/gateway.ts";
import { configure } from "../../gateway/options.ts";
import { signedInLink } from "../../http/dashboard.ts";
import { urlOf } from "../../http/own-url.ts";
import { buildServer } from "../../http/server.ts";
import { integerOrText } from "../../model/fields.ts";
import { parse } from "../../model/validation.ts";
import { flagName } from "../flags.ts";
import { explainListenError } from "../listen-error.ts";
import { waitForStopSignal } from "../signals.ts";
import { DemoClock } from "./clock.ts";
import { DEMO_DESTINATIONS, PORTAL_TENANT } from "./destinations.ts";
import { addDemoSource } from "./inbound.ts";
import { HOST, startReceiver } from "./receiver.ts";
import { sendHistory, sendLive } from "./traffic.ts";

const demoFlags = z.object({ port: integerOrText(0, 65_535).default(0) });

export async function runDemo(flags: unknown): Promise<void> {
  const { port } = parse(demoFlags, flags, { rename: flagName });
  const stopping = new AbortController();
  void waitForStopSignal().then(() => stopping.abort());

  const folder = mkdtempSync(join(tmpdir(), "reknock-demo-"));
  try {
    await runDemoGateway(join(folder, "demo.db"), port, stopping.signal);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function runDemoGateway(database: string, port: number, signal: AbortSignal): Promise<void> {
  const clock = new DemoClock();
  const configuration = configure({
    database,
    allowNetwork: [HOST],
    minFreeDisk: "0B",
    retention: "1h",
    // The timeout is longer than one clock step, so that no lease expires during a step.
    destinationDefaults: { timeout: "1m" },
  });
  const gateway = await startRuntime(configuration, { clock: clock.now, pollIntervalMs: 100 });
  const server = await buildServer(gateway);

  try {
    await server
      .listen({ host: HOST, port })
      .catch((error) => explainListenError(error, HOST, port));
    const url = urlOf(server.server);
    console.log("Playing the last half hour at speed, so that there is a history to look at...");

    for (const { id, destination, behaviour } of DEMO_DESTINATIONS) {
      const receiverUrl = await startReceiver(behaviour(clock));
      await gateway.destinations.put(id, { ...destination, url: receiverUrl });
    }
    await sendHistory(gateway, clock, signal);
    if (signal.aborted) return;

    await addDemoSource(gateway, url);
    console.log(await welcomeMessage(gateway, url));
    await sendLive(gateway, signal);
  } finally {
    gateway.stopClaiming();
    await server.close();
    await gateway.close();
  }
}

async function welcomeMessage(gateway: Runtime, url: string): Promise<string> {
  const { token } = await gateway.portalLinks.create({ tenant: PORTAL_TENANT, expiresIn: "1d" });
  const receivers = DEMO_DESTINATIONS.map(({ id, summary }) => `   ${id.padEnd(11)}${summary}`);

  return `
Events are flowing to five receivers on this machine:

${receivers.join("\n")}

Dashboard: ${signedInLink(url, gateway.authenticator.addProcessKey())}
Portal of the tenant "${PORTAL_TENANT}": ${signedInLink(url, token)}

Ctrl-C stops the demo and deletes its data.`;
}
