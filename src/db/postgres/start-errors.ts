import { codeOf, messageOf, printable, ReknockError } from "../../model/errors.ts";
import { isWithoutTls } from "./connector.ts";

/** By the code of a system, TLS or PostgreSQL error. The first match applies. */
const REMEDIES: [code: RegExp, remedy: string][] = [
  [
    /^ERR_TLS_CERT_ALTNAME_INVALID$/,
    "Use a host that the certificate names, or sslmode=verify-ca.",
  ],
  [
    /^(CERT_(HAS_EXPIRED|NOT_YET_VALID|REVOKED)|CRL_)/,
    "Renew the certificate, or check the clock.",
  ],
  [
    /SELF_SIGNED|^UNABLE_TO_|^CERT_|^INVALID_(CA|PURPOSE)$/,
    "The server's certificate is not trusted. Name its authority's file in sslrootcert, or use " +
      "sslmode=require and no sslrootcert, to encrypt without checking.",
  ],
  [/^(ERR_SSL_|ERR_OSSL_|EPROTO$)/, "Check sslcert, sslkey, sslpassword and the TLS versions."],
  [/^28000$/, "Check the user and the password in --database, and the server's pg_hba.conf."],
  [/^28/, "Check the user and the password in --database."],
  [/^25006$/, "The server is a standby or is read-only. Point --database at the primary."],
  [/^3D000$/, "Create that database, or correct its name in --database."],
  [/^42501$/, 'Let the user create the schema "reknock", or make it its owner.'],
  [/^42P07$/, 'Something else uses the schema "reknock". Use another database.'],
  [/^53300$/, "Raise the server's max_connections, or put PgBouncer in front of it."],
  [/^57P03$/, "Start again when the server accepts connections."],
  [/^\d[\dA-Z]{4}$/, "The server is running, but refused this. Its log may say more."],
];

/** Turns a failure to connect or to migrate into one message with its remedy. */
export function explainStartError(error: unknown): ReknockError {
  const cause = error instanceof Error ? (error.cause ?? error) : error;
  for (const one of [error, cause]) {
    if (one instanceof ReknockError && one.code === "invalid_configuration") return one;
  }

  // The URL stays out of the message, because it may hold a password.
  const message = `Cannot use PostgreSQL: ${printable(messageOf(cause))}. ${remedyFor(cause)}`;
  return new ReknockError("invalid_configuration", message);
}

function remedyFor(cause: unknown): string {
  if (isWithoutTls(cause)) return "Turn on ssl in the server, or use sslmode=prefer.";

  const [, remedy] = REMEDIES.find(([code]) => code.test(codeOf(cause))) ?? [];
  return (
    remedy ?? "Check that the server is running, and its host, port and password in --database."
  );
}
