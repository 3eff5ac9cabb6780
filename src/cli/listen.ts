import { once } from "node:events";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { buffer } from "node:stream/consumers";
import { Command } from "commander";
import { z } from "zod";
import { urlOf } from "../http/own-url.ts";
import { printable } from "../model/errors.ts";
import { integerOrText, line } from "../model/fields.ts";
import { formatSize } from "../model/size.ts";
import { headerValue, secret } from "../model/target-fields.ts";
import { parse } from "../model/validation.ts";
import { verify } from "../signing/standard-webhooks.ts";
import { errorWordingOf } from "./environment.ts";
import { explainListenError } from "./listen-error.ts";

export const DEFAULT_LISTEN_PORT = 9000;

const MAX_BYTES_SHOWN = 4096;

const EXAMPLES = `
Examples:
  reknock listen --secret whsec_…
  reknock listen --fail 3                      500 three times for each event, then 200
  reknock listen --status 503 --retry-after 5  always 503`;

const flagsSchema = z.object({
  port: integerOrText(0, 65_535),
  host: line(255),
  secret: secret.optional(),
  fail: integerOrText(0, 1_000_000).optional(),
  status: integerOrText(200, 599).optional(),
  retryAfter: headerValue.optional(),
});

type Flags = z.output<typeof flagsSchema>;

export function listenCommand(): Command {
  return new Command("listen")
    .description("run a receiver that verifies and prints webhooks, and can be told to fail")
    .option("--port <number>", "port to listen on", String(DEFAULT_LISTEN_PORT))
    .option("--host <address>", "address to listen on", "127.0.0.1")
    .option("--secret <secret>", "the destination's secret; a wrong signature gets 401")
    .option("--fail <count>", "fail this many attempts of each event")
    .option("--status <code>", "the status to fail with (default: 500); without --fail, always")
    .option("--retry-after <value>", "a Retry-After header to send with failures")
    .addHelpText("after", EXAMPLES)
    .action((flags, command: Command) =>
      listen(parse(flagsSchema, flags, errorWordingOf(command))),
    );
}

async function listen(flags: Flags): Promise<void> {
  const nextStatus = createStatusPicker(flags);

  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => null);
    if (!body) return;

    const check = flags.secret ? verify(request.headers, body, flags.secret, Date.now()) : null;
    const status = check?.ok === false ? 401 : nextStatus(String(request.headers["webhook-id"]));
    const signature = check && (check.ok ? "signature verified" : `REFUSED: ${check.problem}`);
    console.log(describe(request, body, signature ?? "signature not checked", status));

    if (status >= 300 && flags.retryAfter) response.setHeader("retry-after", flags.retryAfter);
    response.writeHead(status, { "content-type": "text/plain" }).end(STATUS_CODES[status]);
  });

  await once(server.listen(flags.port, flags.host), "listening").catch((error) =>
    explainListenError(error, flags.host, flags.port),
  );
  console.log(`Listening for webhooks at ${urlOf(server)}/`);
  if (!flags.secret) console.log("Pass the destination's --secret to have signatures verified.");
}

/** Returns a function that picks each response's status, following `--fail` and `--status`. */
function createStatusPicker({ fail, status }: Flags): (webhookId: string) => number {
  if (fail === undefined) return () => status ?? 200;

  const failures = new Map<string, number>();
  return (webhookId) => {
    const count = failures.get(webhookId) ?? 0;
    if (count < fail) {
      failures.set(webhookId, count + 1);
      return status ?? 500;
    }
    failures.delete(webhookId);
    return 200;
  };
}

function describe({ headers }: IncomingMessage, body: Buffer, signature: string, status: number) {
  const heading = [
    new Date().toTimeString().slice(0, 8),
    headers["reknock-event-type"],
    headers["webhook-id"],
    headers["reknock-attempt"] && `attempt ${headers["reknock-attempt"]}`,
    signature,
    `answered ${status}`,
  ];

  // Print the body as text. Parsing it as JSON would round large numbers.
  const lines = body.toString("utf8", 0, MAX_BYTES_SHOWN).replaceAll("\t", "  ").split(/\r?\n/);
  if (body.length > MAX_BYTES_SHOWN) lines.push(`… ${formatSize(body.length)} in all`);
  return [heading.filter(Boolean).join("  "), ...lines.map((text) => `    ${text}`)]
    .map(printable)
    .join("\n");
}
