import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { ApiError, type Client, type Event } from "../../../client/index.ts";
import { isAlertSource } from "../../../model/built-in-sources.ts";
import { SIGNING_SECRET } from "../../../model/signing-secret.ts";
import { type CommandContext, remoteAction, remoteCommand } from "../command.ts";
import { CommandError, EXIT } from "../errors.ts";
import { singleValue, toTime } from "../flag-parsers.ts";
import { formatTimestamp } from "../format.ts";
import { readSecret } from "../input.ts";
import { printNote, withInterruptMessage } from "../output.ts";
import { POLL_MS, retryUntilAvailable } from "../polling.ts";
import { isListening, type LocalAnswer, postLocally } from "./local-request.ts";
import { followEvents } from "./new-events.ts";

const EXAMPLES = `
Examples:
  reknock forward --source stripe --to http://localhost:3000/webhooks
  reknock forward --source github --to localhost:3000/hooks --since 10m
  reknock forward --source api --tenant acme --to 3000 --secret whsec_…`;

interface Flags {
  source: string;
  to: string;
  tenant?: string;
  since?: string;
  secret?: string;
}

/** Where events go, and what they are signed with. */
interface Target {
  url: string;
  secret: string;
}

export function forwardCommand(): Command {
  const secret = new Option(
    "--secret <secret>",
    'signs webhook-signature; "-" reads standard input (default: a new one, which is printed)',
  );
  return remoteCommand(
    "forward",
    "deliver a source's new events to a URL on this machine",
    EXAMPLES,
  )
    .requiredOption("--source <id>", "a source's id, or api", singleValue(String))
    .requiredOption("--to <url>", "where to deliver them", singleValue(toLocalUrl))
    .option("--tenant <name>", "only this tenant's events")
    .option("--since <time>", "start from this long ago (10m), date or time", toTime)
    .addOption(secret.env("REKNOCK_FORWARD_SECRET"))
    .action(remoteAction(forward));
}

/** Also takes a URL with no scheme, and a port on its own. */
function toLocalUrl(given: string): string {
  const text = given.trim().replace(/^:?(?=\d+(\/|$))/, "localhost:");
  const url = text.includes("://") ? text : `http://${text}`;
  // `URL` would read a path with no host, such as "/hooks", as the name of a host.
  if (/^https?:\/\/[^/]/i.test(url) && URL.canParse(url)) return new URL(url).href;
  throw new InvalidArgumentError("Give an http or https URL, such as http://localhost:3000/hooks.");
}

async function forward({ client, flags, printResult }: CommandContext<Flags>): Promise<void> {
  const { source, to: url } = flags;
  const givenSecret = (await readSecret(flags.secret))?.trim();
  const secret = givenSecret ?? `whsec_${randomBytes(32).toString("base64")}`;
  if (!SIGNING_SECRET.test(secret)) {
    throw new CommandError('--secret must be "whsec_" and then base64. Leave it out to get one.');
  }

  await assertAdmin(client);
  let since = flags.since ?? (await client.reports.status()).time;
  const isBuiltIn = source === "api" || isAlertSource(source);
  // A source may have the id of a deleted one, whose events were another tenant's.
  const owner = isBuiltIn ? undefined : (await client.sources.get(source)).tenant;
  if (owner && flags.tenant && flags.tenant !== owner) {
    throw new CommandError(`The source ${source} is another tenant's. Leave out --tenant.`);
  }
  const filter = { source, tenant: flags.tenant ?? owner };
  // The gateway checks the filter and the time.
  await client.events.list({ ...filter, since, limit: 1 });

  if (!givenSecret) printNote(`The secret of webhook-signature is ${secret} (--secret sets one).`);
  printNote(`Forwarding the events of ${source} to ${withoutCredentials(url)}. Ctrl-C stops.`);

  const events = followEvents(client, filter, since);
  await withInterruptMessage(
    () => `Stopped. To go on from the last event, add --since ${since}`,
    async () => {
      for await (const event of events) {
        since = event.createdAt;
        const answer = await deliver(client, event, { url, secret });
        const { id, type, createdAt } = event;
        await printResult({ id, type, createdAt, ...answer }, [toLine(event, answer)]);
      }
    },
  );
}

async function assertAdmin(client: Client): Promise<void> {
  if ((await client.caller()).scope === "admin") return;
  throw new CommandError(
    "forward needs an admin key, which may be a tenant's: it reads providers' headers, and has " +
      "events signed.",
    EXIT.unauthorized,
  );
}

/** Waits for a local server that is not listening, as while it restarts. Nothing else is retried. */
async function deliver(client: Client, event: Event, target: Target): Promise<LocalAnswer> {
  for (;;) {
    const request = await retryUntilAvailable(() => requestOf(client, event, target));
    if (!request) return { status: null, body: "", error: "the event was erased", durationMs: 0 };

    const answer = await postLocally(target.url, request.headers, request.payload);
    if (answer.error !== "ECONNREFUSED") return answer;

    const { host } = new URL(target.url);
    printNote(`Nothing listens at ${host} (ECONNREFUSED). ${event.id} waits until something does.`);
    // The event is signed again afterwards, because its signatures may be stale by then.
    while (!(await isListening(target.url))) await sleep(POLL_MS);
  }
}

/** Null if the event or its payload has been erased since it was listed. */
async function requestOf(client: Client, { id }: Event, { url, secret }: Target) {
  try {
    const [payload, { headers }] = await Promise.all([
      client.events.payload(id),
      client.events.sign(id, { url: withoutCredentials(url), secret }),
    ]);
    return { payload, headers };
  } catch (error) {
    if (error instanceof ApiError && ["not_found", "wrong_state"].includes(error.code)) return null;
    throw error;
  }
}

function withoutCredentials(url: string): string {
  return Object.assign(new URL(url), { username: "", password: "" }).href;
}

function toLine({ id, type, createdAt }: Event, answer: LocalAnswer): string {
  const { status, body, error, durationMs } = answer;
  const columns = [formatTimestamp(createdAt), status ?? "---", `${durationMs} ms`, type, id];
  return [...columns, error ? `no answer: ${error}` : body].join("  ").trimEnd();
}
