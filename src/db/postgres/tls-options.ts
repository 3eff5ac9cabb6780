import { existsSync, readFileSync } from "node:fs";
import { isIP } from "node:net";
import { join } from "node:path";
import { type ConnectionOptions, checkServerIdentity, type SecureVersion } from "node:tls";
import { codeOf, printable } from "../../model/errors.ts";
import { badUrl, type ConnectionParameters } from "./connection-url.ts";

/** Where Debian, Red Hat, and Alpine or macOS keep the system's authorities. */
const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
];

/** The ways to connect that `sslmode` allows, in the order to try them. `false` is without TLS. */
export function tlsChoices(
  parameters: ConnectionParameters,
  environment: NodeJS.ProcessEnv,
): (ConnectionOptions | false)[] {
  const mode = modeOf(parameters);
  if (mode === "disable") return [false];

  const options = tlsOptions(mode, parameters, environment);
  if (mode === "allow") return [false, options];
  return mode === "prefer" ? [options, false] : [options];
}

function modeOf({ sslmode, sslrootcert, sslnegotiation }: ConnectionParameters): string {
  const mode = sslmode ?? (sslrootcert === "system" ? "verify-full" : "prefer");

  if (sslrootcert === "system" && mode !== "verify-full") {
    throw badUrl(
      "sslrootcert=system needs sslmode=verify-full, since anyone can get a certificate from a " +
        "public authority.",
    );
  }
  if (sslnegotiation === "direct" && ["disable", "allow", "prefer"].includes(mode)) {
    throw badUrl("sslnegotiation=direct needs sslmode=require, verify-ca or verify-full.");
  }
  return mode;
}

function tlsOptions(
  mode: string,
  parameters: ConnectionParameters,
  environment: NodeJS.ProcessEnv,
): ConnectionOptions {
  const { host, hostaddr, sslrootcert, sslpassword } = parameters;
  const read = (name: string, defaultFile: string) =>
    readFile(name, parameters[name] ?? inHomeFolder(defaultFile, environment));

  const ca =
    sslrootcert === "system" ? systemAuthorities(environment) : read("sslrootcert", "root.crt");
  const cert = read("sslcert", "postgresql.crt");
  // With no authority of its own, verify-ca falls back on public ones, so the name must match too.
  const checksName = mode === "verify-full" || (mode === "verify-ca" && !ca);

  return {
    ca,
    cert,
    key: cert && read("sslkey", "postgresql.key"),
    passphrase: sslpassword,
    crl: read("sslcrl", "root.crl"),
    rejectUnauthorized: mode !== "no-verify" && (checksName || ca !== undefined),
    checkServerIdentity: (name, certificate) =>
      checksName ? checkServerIdentity(host ?? name, certificate) : undefined,
    ...(hostaddr && host && !isIP(host) && { servername: host }),
    // `readParameters` has checked both values.
    minVersion: parameters.ssl_min_protocol_version as SecureVersion | undefined,
    maxVersion: parameters.ssl_max_protocol_version as SecureVersion | undefined,
  };
}

/** Undefined leaves the choice to Node, which has authorities built in. */
function systemAuthorities({ SSL_CERT_FILE }: NodeJS.ProcessEnv): string | undefined {
  return readFile("SSL_CERT_FILE", SSL_CERT_FILE || SYSTEM_BUNDLES.find(existsSync));
}

function inHomeFolder(file: string, { HOME }: NodeJS.ProcessEnv): string | undefined {
  const path = HOME && join(HOME, ".postgresql", file);
  return path && existsSync(path) ? path : undefined;
}

function readFile(setting: string, path: string | undefined): string | undefined {
  try {
    return path && readFileSync(path, "utf8");
  } catch (error) {
    const file = `"${printable(path ?? "")}"`;
    throw badUrl(`the file ${file} for ${setting} cannot be read (${codeOf(error)}). Check it.`);
  }
}
