import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import type { Client, DeliveryDetail } from "../../client/index.ts";
import { type Call, remote } from "./command.ts";
import { describeDelivery } from "./delivery-view.ts";
import { EXIT, Failure } from "./failure.ts";
import { readSecret } from "./input.ts";
import { note, print, printJson } from "./output.ts";
import { POLL_MS } from "./polling.ts";

/**
 * How long `test` waits for its delivery to leave the queue. Once the request has started, the
 * command waits for the response, however long that takes.
 */
const TURN_PATIENCE_MS = 10_000;

export function addDestinationActions(group: Command): Command {
  const action = (name: string, summary: string) =>
    group.command(`${name} <id>`).description(summary);

  action("pause", "keep its deliveries waiting").action(change("pause", "Paused"));
  action("resume", "resume or enable it, and reset its breaker").action(
    change("resume", "Resumed"),
  );
  action("retry", "end its backoffs and its breaker's cooldown").action(
    change("retry", "Ended the waits of"),
  );
  action("test", "send it a test event, and show the answer").action(remote(test));
  action("secret", "print its signing secret").action(remote(secret));
  action("rotate-secret", "replace its signing secret, and print the new one")
    .option("--overlap <duration>", "how long the old secret also signs", "24h")
    .option("--secret <secret>", 'a secret of your own; "-" reads standard input')
    .action(remote(rotateSecret));
  action("policy", "print its retry policy, as Markdown for the consumer").action(remote(policy));
  return group;
}

function change(name: "pause" | "resume" | "retry", done: string) {
  return remote(async ({ client, answer }, id) => {
    await answer(await client.destinations[name](id), [`${done} ${id}.`]);
  });
}

async function test({ client, answer }: Call, id: string): Promise<void> {
  const event = await client.destinations.test(id);
  const [queued] = (await client.deliveries.list({ eventId: event.id })).data;
  if (!queued) throw new Failure(`The test event ${event.id} was purged. Send another.`);

  const delivery = await firstOutcome(client, queued.id);
  await answer(delivery, describeDelivery(delivery));
  if (delivery.status !== "succeeded") process.exitCode = EXIT.incomplete;
}

async function firstOutcome(client: Client, id: string): Promise<DeliveryDetail> {
  const deadline = performance.now() + TURN_PATIENCE_MS;
  for (;;) {
    const delivery = await client.deliveries.get(id);
    const kind = delivery.waitingFor?.kind;
    const isComing = kind === "response" || (kind === "turn" && performance.now() < deadline);
    if (!isComing || delivery.attempts.length > 0) return delivery;
    await sleep(POLL_MS);
  }
}

async function secret({ client, answer }: Call, id: string): Promise<void> {
  const revealed = await client.destinations.secret(id);
  await answer(revealed, [revealed.secret]);
}

async function rotateSecret(call: Call<{ overlap: string; secret?: string }>, id: string) {
  const { overlap } = call.flags;
  const secret = await readSecret(call.flags.secret);
  const rotated = await call.client.destinations.rotateSecret(id, { overlap, secret });

  note(`The old secret also signs for ${overlap}.`);
  await call.answer(rotated, [rotated.secret]);
}

async function policy({ client, flags }: Call, id: string): Promise<void> {
  if (flags.json) return printJson(await client.destinations.retryPolicy(id));
  await print((await client.destinations.retryPolicyMarkdown(id)).trimEnd().split("\n"));
}
