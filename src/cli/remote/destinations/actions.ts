import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Client, DeliveryDetail } from "../../../client/index.ts";
import { type CommandContext, remoteAction } from "../command.ts";
import { describeDelivery } from "../deliveries/view.ts";
import { CommandError, EXIT } from "../errors.ts";
import { readSecret } from "../input.ts";
import { print, printJson, printNote } from "../output.ts";
import { POLL_MS } from "../polling.ts";

/**
 * How long `test` waits for its delivery to leave the queue. Once the request has started, the
 * command waits for the response, however long that takes.
 */
const QUEUE_TIMEOUT_MS = 10_000;

export function addDestinationActions(group: Command): Command {
  const action = (name: string, summary: string) =>
    group.command(`${name} <id>`).description(summary);

  action("pause", "keep its deliveries waiting").action(change("pause", "Paused"));
  action("disable", "make dead letters of its deliveries").action(change("disable", "Disabled"));
  action("resume", "resume or enable it, and reset its breaker").action(
    change("resume", "Resumed"),
  );
  action("retry", "end its backoffs and its breaker's cooldown").action(
    change("retry", "Ended the waits of"),
  );
  action("test", "send it a test event, and show the answer")
    .option("--event-type <type>", "send this type's example from the catalogue")
    .action(remoteAction(test));
  action("secret", "print its signing secret")
    .option("--signing", "print the secret or public key of its other signature instead")
    .action(remoteAction(secret));
  action("rotate-secret", "replace its signing secret, and print the new one")
    .option("--overlap <duration>", "how long the old secret also signs", "24h")
    .option("--secret <secret>", 'a secret of your own; "-" reads standard input')
    .option("--signing-secret <secret>", "also replace the secret of its other signature")
    .action(remoteAction(rotateSecret));
  action("policy", "print its retry policy, as Markdown for the consumer").action(
    remoteAction(policy),
  );
  return group;
}

function change(name: "pause" | "disable" | "resume" | "retry", done: string) {
  return remoteAction(async ({ client, printResult }, id) => {
    await printResult(await client.destinations[name](id), [`${done} ${id}.`]);
  });
}

async function test(
  { client, flags, printResult }: CommandContext<{ eventType?: string }>,
  id: string,
): Promise<void> {
  const event = await client.destinations.test(
    id,
    flags.eventType ? { eventType: flags.eventType } : undefined,
  );
  const [queued] = (await client.deliveries.list({ eventId: event.id })).data;
  if (!queued) throw new CommandError(`The test event ${event.id} was purged. Send another.`);

  const delivery = await waitForFirstAttempt(client, queued.id);
  await printResult(delivery, describeDelivery(delivery));
  if (delivery.status !== "succeeded") process.exitCode = EXIT.incomplete;
}

async function waitForFirstAttempt(client: Client, id: string): Promise<DeliveryDetail> {
  const deadline = performance.now() + QUEUE_TIMEOUT_MS;
  for (;;) {
    const delivery = await client.deliveries.get(id);
    const kind = delivery.waitingFor?.kind;
    const isUnderway = kind === "response" || (kind === "turn" && performance.now() < deadline);
    if (!isUnderway || delivery.attempts.length > 0) return delivery;
    await sleep(POLL_MS);
  }
}

async function secret(context: CommandContext<{ signing?: boolean }>, id: string): Promise<void> {
  const revealed = await context.client.destinations.secret(id);
  const wanted = context.flags.signing
    ? (revealed.signingSecret ?? revealed.publicKey)
    : revealed.secret;
  if (!wanted) throw new CommandError(`${id} has no other secret. Leave out --signing.`);
  await context.printResult(revealed, [wanted]);
}

async function rotateSecret(
  context: CommandContext<{ overlap: string; secret?: string; signingSecret?: string }>,
  id: string,
) {
  const { overlap } = context.flags;
  const secret = await readSecret(context.flags.secret);
  const signingSecret = await readSecret(context.flags.signingSecret);
  const rotated = await context.client.destinations.rotateSecret(id, {
    overlap,
    secret,
    signingSecret,
  });

  printNote(`The old secret also signs for ${overlap}.`);
  if (signingSecret) printNote("A header that holds only one signature has changed at once.");
  if (rotated.publicKey) printNote(`The new public key is ${rotated.publicKey}`);
  await context.printResult(rotated, [rotated.secret]);
}

async function policy({ client, flags }: CommandContext, id: string): Promise<void> {
  if (flags.json) return printJson(await client.destinations.retryPolicy(id));
  await print((await client.destinations.retryPolicyMarkdown(id)).trimEnd().split("\n"));
}
