import { ReknockError } from "../../model/errors.ts";

// The driver's own parser reads a URL as a browser would, and gives `sslmode` other meanings. This
// one follows libpq, so that a URL which works with `psql` names the same server and login here.

/** libpq's connection parameters by name, such as `host` and `sslmode`. */
export type ConnectionParameters = Record<string, string | undefined>;

const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:[\]]*))(?::(\d*))?$/;

/** An `@` after one of these is part of the query, and does not end a login. */
const QUERY_WITH_AT_SIGN = /[?&](user|password|options|application_name)=/;

export function parseConnectionUrl(url: string): ConnectionParameters {
  const [login, address] = splitLogin(url.slice(url.indexOf("://") + 3));
  const [location, query] = splitAt(address, "?");
  const [server, dbname] = splitAt(location, "/");
  if (server.includes(",")) throw severalHosts();

  const match = HOST_AND_PORT.exec(server);
  // In `ops:2024/x@host`, a password with a slash would pass for a port and a database.
  if (!match || (server.includes(":") && dbname.includes("@"))) throw malformedUrl();

  const [user, password] = splitAt(login, ":");
  const parts = { user, password, host: match[1] ?? match[2] ?? "", port: match[3] ?? "", dbname };
  const given = Object.entries(parts).map(([name, value]) => [name, decode(value)]);
  return Object.fromEntries([...given, ...parseQuery(query)].filter(([, value]) => value !== ""));
}

/** No message quotes the URL, because it may hold a password. */
export function badUrl(because: string): ReknockError {
  return new ReknockError("invalid_configuration", `Cannot use PostgreSQL: ${because}`);
}

export function severalHosts(): ReknockError {
  return badUrl(
    "--database names several hosts, which is not supported. " +
      "Give one name or proxy that always leads to the primary.",
  );
}

function malformedUrl(): ReknockError {
  return badUrl(
    "the URL is malformed. Write --database as postgres://user:password@host:5432/name, with " +
      "any / ? @ or % in the password or the name percent-encoded, as %2F %3F %40 or %25.",
  );
}

function splitLogin(text: string): [login: string, address: string] {
  const [beforePath] = splitAt(text, "/");
  const [beforeQuery = ""] = beforePath.split(QUERY_WITH_AT_SIGN);
  const at = beforeQuery.lastIndexOf("@");
  return [text.slice(0, Math.max(at, 0)), text.slice(at + 1)];
}

function parseQuery(query: string): string[][] {
  const pairs = query.split("&").filter(Boolean);
  return pairs.map((pair) => {
    if (!pair.includes("=") || /^[^=]*@/.test(pair)) throw malformedUrl();

    const [name, value] = splitAt(pair, "=");
    // To libpq a plus is a plus. But `URLSearchParams` writes the spaces of `options` that way.
    return [decode(name), decode(name === "options" ? value.replaceAll("+", " ") : value)];
  });
}

/** A percent sign that begins no escape stands for itself. */
function decode(text: string): string {
  return text.replace(/(%[\da-f]{2})+/gi, (run) =>
    Buffer.from(run.replaceAll("%", ""), "hex").toString(),
  );
}

function splitAt(text: string, separator: string): [before: string, after: string] {
  const at = text.indexOf(separator);
  return at === -1 ? [text, ""] : [text.slice(0, at), text.slice(at + 1)];
}
