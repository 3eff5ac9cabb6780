import { isIP } from "node:net";
import type { Command } from "commander";
import ipaddr from "ipaddr.js";
import { z } from "zod";
import { publicUrl as publicUrlSchema } from "../gateway/options.ts";
import { messageOf, printable, ReknockError } from "../model/errors.ts";
import { booleanOrText, integerOrText, line } from "../model/fields.ts";
import { parse } from "../model/validation.ts";
import { databaseSetting, errorWordingOf, setting } from "./environment.ts";

const LOG_LEVELS = ["debug", "info", "warn", "error", "silent"] as const;
const LOOPBACK = ["127.0.0.0/8", "::1/128"];

export function addServeSettings(command: Command): Command {
  const addToList = (text: string, earlier: string[] = []) => [
    ...earlier,
    ...text.split(/[,\s]+/).filter(Boolean),
  ];
  const options = [
    setting("--port <number>", "port to listen on").default("8080"),
    setting("--host <address>", "address to listen on").default("127.0.0.1"),
    databaseSetting(),
    setting("--allow-network <cidrs>", "private CIDRs that destinations may reach").argParser(
      addToList,
    ),
    setting("--egress-proxy <url>", "send every request through http://[user:password@]host:port"),
    setting("--egress-proxy-bypass <cidrs>", "CIDRs to reach without the proxy").argParser(
      addToList,
    ),
    setting("--egress-proxy-resolves", "give names to the proxy, which must then guard addresses"),
    setting(
      "--dev",
      "for a first try: allow loopback destinations, and print a key and next steps",
    ),
    setting("--destination-defaults <json>", "default timeout, retry, breaker and limits"),
    setting("--tenant-defaults <json>", "default limits and retention of a tenant"),
    setting("--role <role>", "all, api (sends nothing) or worker (no API)").default("all"),
    setting("--public-url <url>", "where clients reach this gateway (default: from host and port)"),
    setting("--frame-origins <origins>", "origins that may show the portal in a frame").argParser(
      addToList,
    ),
    setting("--retention <duration>", "how long to keep delivered and cancelled history").default(
      "30d",
    ),
    setting("--dead-retention <duration>", "how long to keep dead letters").default("forever"),
    setting("--audit-retention <duration>", "how long to keep the audit log").default("365d"),
    setting("--min-free-disk <size>", "SQLite: refuse new events below this").default("500MB"),
    setting("--max-payload <size>", "the largest payload to accept").default("25MB"),
    setting("--log-level <level>", `${LOG_LEVELS.join(", ")} (default: info; debug with --dev)`),
  ];
  for (const option of options) command.addOption(option);
  return command;
}

const json = z.string().transform((text, context): unknown => {
  try {
    return JSON.parse(text);
  } catch (error) {
    const problem = printable(messageOf(error));
    context.addIssue(`must be JSON, such as '{"timeout":"30s"}' in single quotes (${problem})`);
    return z.NEVER;
  }
});

const origin = z
  .string()
  .regex(
    /^https?:\/\/(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*(:\d+)?\/?$/i,
    'must be an origin with no path, such as "https://app.example.com"',
  )
  .transform((text) => text.replace(/\/$/, ""));

/** The HTTP server's settings. Other settings pass through, and the gateway validates them. */
const serverSettings = z.looseObject({
  port: integerOrText(0, 65_535),
  host: line(255),
  dev: booleanOrText.default(false),
  publicUrl: publicUrlSchema.optional(),
  frameOrigins: z.array(origin).default([]),
  logLevel: z.enum(LOG_LEVELS).optional(),
  allowNetwork: z.array(z.string()).default([]),
  egressProxyResolves: booleanOrText.default(false),
  destinationDefaults: json.optional(),
  tenantDefaults: json.optional(),
});

const apiKey = z
  .string()
  .min(16, "must be at least 16 characters; `openssl rand -hex 24` makes a good one")
  .regex(/^[\x21-\x7e]*$/, "must be printable ASCII with no spaces")
  .optional();

export function readServeSettings(command: Command) {
  const { port, host, dev, publicUrl, frameOrigins, logLevel, ...gateway } = parse(
    serverSettings,
    flagsOf(command),
    errorWordingOf(command),
  );
  if (dev) {
    assertDevAllowed(host, gateway.role);
    gateway.allowNetwork.push(...LOOPBACK);
  }

  return {
    port,
    host,
    dev,
    publicUrl,
    frameOrigins,
    logLevel: logLevel ?? (dev ? "debug" : "info"),
    apiKey: parse(apiKey, process.env.REKNOCK_API_KEY, { subject: "REKNOCK_API_KEY" }),
    gateway: {
      ...gateway,
      encryptionKey: process.env.REKNOCK_ENCRYPTION_KEY,
      previousEncryptionKey: process.env.REKNOCK_PREVIOUS_ENCRYPTION_KEY,
    },
  };
}

/** Commander treats a boolean flag as on whenever its variable is set, even to "false". */
function flagsOf(command: Command): Record<string, unknown> {
  const flags = { ...command.opts() };
  for (const option of command.options) {
    const name = option.attributeName();
    const isFromVariable = option.isBoolean() && command.getOptionValueSource(name) === "env";
    if (isFromVariable) flags[name] = process.env[option.envVar ?? ""];
  }
  return flags;
}

function assertDevAllowed(host: string, role: unknown): void {
  const isLoopback = isIP(host)
    ? ipaddr.process(host).range() === "loopback"
    : host === "localhost";
  if (!isLoopback) {
    throw new ReknockError(
      "invalid_configuration",
      "--dev prints a key and lets destinations reach this machine, so it needs a loopback " +
        "--host. Drop --host, or drop --dev and use --allow-network.",
    );
  }
  if (role === "worker") {
    const message = "--dev is for trying the API, which --role worker does not serve. Drop one.";
    throw new ReknockError("invalid_configuration", message);
  }
}
