import { quote } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import type { ConnectionParameters } from "./connection-url.ts";
import { badUrl, parseConnectionUrl, severalHosts } from "./connection-url.ts";

interface Rule {
  /** The environment variable that applies when the URL leaves the parameter out. */
  variable?: string;
  /** The values that can be honoured, and what to do about any other. */
  only?: [values: RegExp, remedy: string];
}

const NO_VALUE = /^$/;
const NUMBER: Rule["only"] = [/^\d+$/, "Give a whole number."];
const TLS_VERSION: Rule["only"] = [/^TLSv1(\.[123])?$/, "Use TLSv1.2 or TLSv1.3."];

/** A parameter that chooses the server or protects the connection is honoured or refused. */
const RULES: Record<string, Rule> = {
  host: { variable: "PGHOST" },
  hostaddr: { variable: "PGHOSTADDR", only: [/^[\da-f.:]+$/i, "Give one IP address."] },
  port: { variable: "PGPORT", only: [/^\d{1,5}$/, "Give one number."] },
  dbname: { variable: "PGDATABASE" },
  user: { variable: "PGUSER" },
  password: { variable: "PGPASSWORD" },
  options: { variable: "PGOPTIONS" },
  application_name: { variable: "PGAPPNAME" },
  fallback_application_name: {},
  connect_timeout: { variable: "PGCONNECT_TIMEOUT", only: NUMBER },
  keepalives: { only: NUMBER },
  keepalives_idle: { only: NUMBER },
  client_encoding: { only: [/^(utf-?8|unicode|auto)$/i, "Use UTF8."] },
  target_session_attrs: {
    only: [/^(any|read-write|primary|prefer-standby)$/, "The gateway must write: use read-write."],
  },

  sslmode: {
    variable: "PGSSLMODE",
    only: [
      /^(disable|allow|prefer|require|verify-ca|verify-full|no-verify)$/,
      "Use disable, allow, prefer, require, verify-ca or verify-full.",
    ],
  },
  ssl: { only: [/^(true|1|false|0|no-verify)$/, "Use sslmode."] },
  sslrootcert: { variable: "PGSSLROOTCERT" },
  sslcert: { variable: "PGSSLCERT" },
  sslkey: { variable: "PGSSLKEY" },
  sslpassword: {},
  sslcrl: { variable: "PGSSLCRL" },
  ssl_min_protocol_version: { variable: "PGSSLMINPROTOCOLVERSION", only: TLS_VERSION },
  ssl_max_protocol_version: { variable: "PGSSLMAXPROTOCOLVERSION", only: TLS_VERSION },
  sslnegotiation: {
    variable: "PGSSLNEGOTIATION",
    only: [/^(postgres|direct)$/, "Use postgres or direct."],
  },
  channel_binding: {
    variable: "PGCHANNELBINDING",
    only: [/^(disable|prefer|require)$/, "Use disable, prefer or require."],
  },
  // This asks the driver for libpq's meanings, which apply here in any case.
  uselibpqcompat: {},

  gssencmode: { only: [/^(disable|prefer)$/, "Encrypt with sslmode instead."] },
  passfile: { only: [NO_VALUE, "Name the file in PGPASSFILE instead."] },
  replication: { only: [/^(0|false|off|no)$/, "Leave it out."] },
  require_auth: { only: [NO_VALUE, "Use sslmode=verify-full or channel_binding=require."] },
  requirepeer: { only: [NO_VALUE, "Protect the socket with its folder's permissions."] },
  requiressl: { only: [/^0$/, "Use sslmode=require."] },
  service: { only: [NO_VALUE, "Write the service's settings in the URL."] },
  sslcertmode: { only: [/^allow$/, "Leave it out."] },
  sslcrldir: { only: [NO_VALUE, "Name one file in sslcrl."] },
  sslsni: { only: [/^1$/, "Leave it out."] },
};

/** `ssl` is the driver's parameter. Its users expect `true` to verify the server. */
const MODE_OF_SSL: ConnectionParameters = {
  true: "verify-full",
  1: "verify-full",
  false: "disable",
  0: "disable",
  "no-verify": "no-verify",
};

/** The URL's parameters, completed from the environment. Throws for any that cannot be honoured. */
export function readParameters(
  url: string,
  environment: NodeJS.ProcessEnv,
  logger: Logger,
): ConnectionParameters {
  const given = parseConnectionUrl(url);
  const parameters: ConnectionParameters = {};
  // A service could name any server, so connecting to the default one might reach the wrong one.
  if (!given.host && environment.PGSERVICE) given.service ??= environment.PGSERVICE;

  for (const [name, { variable = "", only }] of Object.entries(RULES)) {
    const value = given[name] ?? environment[variable];
    if (!value) continue;
    if (name === "host" && value.includes(",")) throw severalHosts();
    if (only && !only[0].test(value)) {
      const setting = given[name] ? `${name} in --database` : variable;
      throw badUrl(`${setting} is ${quote(value)}, which is not supported. ${only[1]}`);
    }
    parameters[name] = value;
  }

  if (parameters.ssl && !given.sslmode) parameters.sslmode = MODE_OF_SSL[parameters.ssl];
  // A URL that sets up TLS, and names no mode, never falls back to plain text.
  if (given.sslrootcert || given.sslcert || given.sslnegotiation === "direct") {
    parameters.sslmode ??= "verify-full";
  }

  // URLs that are shared with other programs carry their parameters, such as Prisma's `schema`.
  for (const name of Object.keys(given).filter((name) => !Object.hasOwn(RULES, name))) {
    logger.warn({}, `The parameter ${quote(name)} in --database has no effect`);
  }
  return parameters;
}
