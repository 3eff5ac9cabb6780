import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import pg from "pg";
import type { ConnectionParameters } from "./connection-url.ts";
import { tlsChoices } from "./tls-options.ts";

/** Where builds of PostgreSQL put their socket unless told otherwise. */
const SOCKET_FOLDERS = ["/var/run/postgresql", "/tmp"];

const CONNECT_TIMEOUT_SECONDS = 5;
const KEEPALIVE_IDLE_SECONDS = 10;

/** The driver's settings for each way to reach the server, in the order to try them. */
export function clientConfigs(
  parameters: ConnectionParameters,
  environment: NodeJS.ProcessEnv,
): pg.ClientConfig[] {
  const common = commonConfig(parameters);
  const overSocket = (host: string): pg.ClientConfig[] => [
    { ...common, host, ssl: false, sslnegotiation: "postgres" },
  ];
  const overTcp = (host: string): pg.ClientConfig[] =>
    tlsChoices(parameters, environment).map((ssl) => ({ ...common, host, ssl }));

  const host = parameters.hostaddr ?? parameters.host;
  if (host) return host.startsWith("/") ? overSocket(host) : overTcp(host);

  const folder = SOCKET_FOLDERS.find((one) => existsSync(`${one}/.s.PGSQL.${common.port}`));
  return [...(folder ? overSocket(folder) : []), ...overTcp("localhost")];
}

function commonConfig(parameters: ConnectionParameters): pg.ClientConfig {
  const types = new pg.TypeOverrides();
  // Times and counts are far below 2^53.
  types.setTypeParser(pg.types.builtins.INT8, Number);
  const inMs = (name: string, seconds: number) => 1000 * (Number(parameters[name]) || seconds);

  return {
    port: Number(parameters.port ?? 5432),
    user: parameters.user ?? systemUser(),
    password: parameters.password,
    database: parameters.dbname,
    options: parameters.options,
    application_name: parameters.application_name,
    fallback_application_name: parameters.fallback_application_name ?? "reknock",
    connectionTimeoutMillis: inMs("connect_timeout", CONNECT_TIMEOUT_SECONDS),
    keepAlive: parameters.keepalives !== "0",
    keepAliveInitialDelayMillis: inMs("keepalives_idle", KEEPALIVE_IDLE_SECONDS),
    sslnegotiation: parameters.sslnegotiation === "direct" ? "direct" : "postgres",
    enableChannelBinding: ["prefer", "require"].includes(parameters.channel_binding ?? ""),
    types,
  };
}

function systemUser(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run as a user id that has no name.
    return undefined;
  }
}
