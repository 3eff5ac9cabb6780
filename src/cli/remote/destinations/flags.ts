import { text } from "node:stream/consumers";
import { type Command, InvalidArgumentError } from "commander";
import type { DestinationInput } from "../../../client/index.ts";
import { findHeaderName } from "../../../model/header-names.ts";
import { toStatusList } from "../../status-list.ts";
import { toCount, toList, toObject, toRate } from "../flag-parsers.ts";
import { chunksOf, readSecret } from "../input.ts";

type Fields = Omit<DestinationInput, "url">;

export interface DestinationFlags {
  alias?: string;
  description?: string;
  type?: string[];
  source?: string[];
  channel?: string[];
  filter?: string;
  transform?: string;
  signing?: NonNullable<Fields["signing"]>["preset"];
  signingSecret?: string;
  tokenUrl?: string;
  clientId?: string;
  clientSecret?: string;
  tlsCa?: string;
  tlsCert?: string;
  tlsKey?: string;
  header?: Record<string, string>;
  secret?: string;
  timeout?: string;
  preset?: NonNullable<Fields["retry"]>["preset"];
  maxAttempts?: number;
  maxAge?: string;
  alsoRetry?: NonNullable<Fields["retry"]>["alsoRetry"];
  concurrency?: number;
  perSecond?: number | "unlimited";
  settings?: Fields;
}

export function withDestinationFlags(command: Command): Command {
  return command
    .option("--description <text>", "what it is, for lists and alerts")
    .option("--alias <name>", 'a second name, for the Svix API; "" removes it')
    .option("--type <types>", "event types to get, such as 'invoice.*,user.created'", toList)
    .option("--source <sources>", "api, ids of sources, system:tenant or system (alerts)", toList)
    .option("--channel <channels>", "get only events that have one of these channels", toList)
    .option("--filter <cel>", "get only events for which this is true, such as 'body.total > 100'")
    .option("--transform <cel>", "send this instead of the payload")
    .option("--header <header>", "'Name: value' to send with each request; repeatable", addHeader)
    .option("--secret <secret>", 'a signing secret of your own; "-" reads standard input')
    .option("--signing <preset>", "also sign as github, stripe, shopify, slack, svix or ed25519")
    .option("--signing-secret <secret>", 'the secret of that signature; "-" reads standard input')
    .option("--token-url <url>", "fetch an OAuth2 token here")
    .option("--client-id <id>", "for OAuth2")
    .option("--client-secret <secret>", 'for OAuth2; "-" reads standard input')
    .option("--tls-ca <file>", "trust this authority, in PEM, instead of the public ones")
    .option("--tls-cert <file>", "a client certificate, in PEM")
    .option("--tls-key <file>", "its private key, in PEM")
    .option("--timeout <duration>", "the deadline of one attempt")
    .option("--preset <name>", "retry policy: default, fast, patient, standard-webhooks or none")
    .option("--max-attempts <count>", "includes the first attempt", toCount)
    .option("--max-age <duration>", 'when to give up, or "never"')
    .option(
      "--also-retry <statuses>",
      "4xx to retry: such as 401,404, or 4xx, or none",
      toStatusList,
    )
    .option("--concurrency <count>", "the most requests in flight", toCount)
    .option("--per-second <rate>", 'the rate limit, or "unlimited"', toRateLimit)
    .option("--settings <json>", "any other fields, as the API takes them", toObject);
}

/** Returns only the fields that were given. A flag overrides the same field in `--settings`. */
export async function toFields(flags: DestinationFlags): Promise<Fields> {
  const { settings = {}, preset, maxAttempts, maxAge, alsoRetry, concurrency, perSecond } = flags;
  const fields = {
    alias: flags.alias === "" ? null : flags.alias,
    description: flags.description,
    eventTypes: flags.type,
    sources: flags.source,
    channels: flags.channel,
    filter: flags.filter,
    transform: merge(settings.transform, { body: flags.transform }),
    ...(await toAccessFields(flags, settings)),
    headers: merge(settings.headers, flags.header ?? {}),
    secret: await readSecret(flags.secret),
    timeout: flags.timeout,
    retry: merge(settings.retry, { preset, maxAttempts, maxAge, alsoRetry }),
    limits: merge(settings.limits, { concurrency, perSecond }),
  };
  return merge(settings, fields);
}

async function toAccessFields(flags: DestinationFlags, settings: Fields) {
  const { tokenUrl, clientId } = flags;
  const secret = await readSecret(flags.signingSecret);
  const clientSecret = await readSecret(flags.clientSecret);
  const hasAuth = (tokenUrl ?? clientId ?? clientSecret) !== undefined;
  const [ca, cert, key] = await Promise.all(
    [flags.tlsCa, flags.tlsCert, flags.tlsKey].map((file) => file && text(chunksOf(file))),
  );
  return {
    signing: merge(settings.signing, { preset: flags.signing, secret }),
    auth: merge(settings.auth, {
      type: hasAuth ? "oauth2" : undefined,
      tokenUrl,
      clientId,
      clientSecret,
    }),
    tls: merge(settings.tls, { ca, cert, key }),
  };
}

/** With no changes, returns `base` as it is, even undefined or the null that restores a default. */
function merge<Value>(base: Value, changes: object): Value {
  const given = Object.entries(changes).filter(([, value]) => value !== undefined);
  return given.length > 0 ? Object.assign({}, base, Object.fromEntries(given)) : base;
}

function toRateLimit(text: string): number | "unlimited" {
  return text === "unlimited" ? text : toRate(text);
}

function addHeader(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const colon = text.indexOf(":");
  if (colon < 1) throw new InvalidArgumentError("Write it as 'Name: value'.");

  const name = text.slice(0, colon).trim();
  if (findHeaderName(earlier, name)) {
    throw new InvalidArgumentError("That header was given already. Join its values with a comma.");
  }
  return { ...earlier, [name]: text.slice(colon + 1).trim() };
}
