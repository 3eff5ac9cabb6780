import { z } from "zod";
import type { AllUseCases } from "../../gateway/use-cases.ts";
import type { Destination } from "../../model/destination.ts";
import { eventType } from "../../model/fields.ts";
import type { IdempotencyOptions } from "../../model/idempotency.ts";
import type { Replay, ReplayInput } from "../../model/replay.ts";
import type { Api } from "../api.ts";
import { idempotencyHeaders, readIdempotency } from "../idempotency-key.ts";
import { findEndpoint } from "./lookups.ts";
import { showMessage } from "./payloads.ts";
import { toStats } from "./shapes/attempt.ts";
import { handle, endpointParams as params, time } from "./shapes/fields.ts";

const PATH = "/app/:app/endpoint/:endpoint";

const READ = { scope: "read", portal: true } as const;
const WRITE = { portal: true };

const TASKS = { replay: "endpoint.recover", backfill: "endpoint.replay" };
const TASK_STATUSES = { running: "running", done: "finished", cancelled: "failed" };

const period = z.object({
  since: time,
  until: time.nullish().transform((until) => until ?? undefined),
});

const example = z.object({
  eventType,
  exampleIndex: z.literal(0, { error: "must be 0: a type has one example here" }).nullish(),
});

export function endpointActionRoutes(api: Api): void {
  const starting = { config: WRITE, schema: { params, headers: idempotencyHeaders, body: period } };

  api.post(`${PATH}/recover`, starting, async ({ gateway, params, headers, body }, reply) => {
    const filter = failedWithin(await findEndpoint(gateway, params), body);
    const replay = await gateway.replays.create({ filter }, readIdempotency(headers));
    return reply.status(202).send(toTask(replay));
  });

  api.post(`${PATH}/replay-missing`, starting, async (request, reply) => {
    const { gateway, params, headers, body } = request;
    const destination = await findEndpoint(gateway, params);
    const options = readIdempotency(headers);
    const backfill = await gateway.destinations.backfill(destination.id, body, options);
    await replayDisabled(gateway, failedWithin(destination, body), options);
    return reply.status(202).send(toTask(backfill));
  });

  api.get(
    "/background-task/:task",
    { config: READ, schema: { params: z.object({ task: handle }) } },
    async ({ gateway, params }) => {
      const replay = await gateway.replays.get(params.task);
      return { ...toTask(replay), data: { messagesSent: replay.replayed } };
    },
  );

  api.post(
    `${PATH}/send-example`,
    { config: WRITE, schema: { params, headers: idempotencyHeaders, body: example } },
    async ({ gateway, params, headers, body: { eventType } }) => {
      const { id } = await findEndpoint(gateway, params);
      const { idempotencyKey } = readIdempotency(headers);
      const receipt = await gateway.destinations.testOnce(id, { eventType }, idempotencyKey);
      return showMessage(gateway, await gateway.events.get(receipt.id), true);
    },
  );

  api.get(
    `${PATH}/stats`,
    { config: READ, schema: { params, querystring: period.partial() } },
    async ({ gateway, params, query }) => {
      const { id: destinationId, tenant } = await findEndpoint(gateway, params);
      return toStats(await gateway.listings.countDeliveries({ tenant, destinationId, ...query }));
    },
  );
}

/** Svix's period is that of the messages, which may have been given up on a day later. */
function failedWithin({ id, tenant }: Destination, { since, until }: z.output<typeof period>) {
  return { tenant, destinationId: id, acceptedSince: since, acceptedUntil: until };
}

/** What came while an endpoint was disabled is missing for Svix, and a dead letter here. */
async function replayDisabled(
  { replays }: AllUseCases,
  failed: ReplayInput["filter"],
  options: IdempotencyOptions,
): Promise<void> {
  const filter = { ...failed, reason: "disabled" } as const;
  const { total } = await replays.create({ filter, dryRun: true });
  if (total > 0) await replays.create({ filter }, options);
}

function toTask({ id, kind, status, createdAt, finishedAt }: Replay) {
  return {
    id,
    task: TASKS[kind],
    status: TASK_STATUSES[status],
    updatedAt: finishedAt ?? createdAt,
  };
}
