import { payloadOf } from "./payload.js";
import { pause, retryUntilSuccess, UnexpectedError, until } from "./polling.js";

const ROLLBACK_EVERY = 4;
const MAX_BATCH_SIZE = 500;
const BATCHES_PER_FAULT = 8;
const PAUSE_MS = 20;
const PAUSE_AFTER_FAILURE_MS = 1000;

/**
 * Batch producers wait while the backlog is larger than this, so that faults hit the gateway while
 * it is delivering as well as while it is accepting.
 */
const MAX_BACKLOG = 15_000;

/**
 * Limits that wait: a gateway that has lost events never catches up, and the run must still end.
 */
const MAX_WAIT_MS = 10_000;

/** Runs every producer until the traffic is complete. */
export async function produce(context, { events, faults }) {
  const batchSize = Math.min(MAX_BATCH_SIZE, Math.ceil(events / (faults + 1) / BATCHES_PER_FAULT));
  const producers = [
    { name: "batch", size: batchSize, submit: sendBatchOnce },
    { name: "keyed-batch", size: Math.ceil(batchSize / 2), submit: sendKeyedBatch },
    { name: "outbox", size: Math.ceil(batchSize / 5), submit: commitToOutbox },
    ...[1, 2, 3].map((number) => ({ name: `single-${number}`, size: 1, submit: sendSingle })),
  ];
  await Promise.all(producers.map((producer) => keepProducing(context, producer)));
}

async function keepProducing(context, { name, size, submit }) {
  const { traffic, signal } = context;
  for (let round = 0; ; round += 1) {
    const events = await traffic.take(size, name, signal);
    if (events.length > 0) await submit(context, events, round);
    if (traffic.isComplete) return;

    await pause(PAUSE_MS, signal);
    if (size > 1) await letDeliveriesCatchUp(context);
  }
}

function letDeliveriesCatchUp({ traffic, receivers, signal }) {
  const deadline = Date.now() + MAX_WAIT_MS;
  const backlog = () =>
    [...receivers.values()].reduce((left, it) => left - it.firstAttempts, traffic.acknowledged);
  const canContinue = () => backlog() <= MAX_BACKLOG || traffic.isComplete;
  return until(() => canContinue() || Date.now() > deadline, signal);
}

/** A failed batch is not sent again: it has no idempotency keys, and it may have been stored. */
async function sendBatchOnce({ api, traffic, signal }, events) {
  try {
    const { body } = await api.requestOnce("POST", "/v1/events/batch", {
      events: events.map(inputOf),
    });
    traffic.acknowledge(events, body.data);
  } catch (error) {
    if (error instanceof UnexpectedError) throw error;
    traffic.abandon(events);
    await pause(PAUSE_AFTER_FAILURE_MS, signal);
  }
}

async function sendKeyedBatch({ api, traffic }, events) {
  const { body } = await api.requestWithRetry("POST", "/v1/events/batch", {
    events: events.map(keyedInputOf),
  });
  traffic.acknowledge(events, body.data);
}

async function sendSingle({ api, traffic }, events) {
  const { body, idempotencyKey, ...routing } = keyedInputOf(events[0]);
  const query = new URLSearchParams(Object.entries(routing).filter(([, value]) => value));
  const headers = { "idempotency-key": idempotencyKey };
  const response = await api.requestWithRetry("POST", `/v1/events?${query}`, body, headers);
  traffic.acknowledge(events, [response.body]);
}

async function commitToOutbox({ database, traffic, signal }, events, round) {
  const write = (some, endStatement) =>
    retryUntilSuccess(() => database.writeOutbox(some.map(keyedInputOf), endStatement), signal);

  await write(events, "commit");
  traffic.acknowledge(events);
  if (round % ROLLBACK_EVERY !== 0) return;

  const rolledBack = traffic.generate(2, "rollback");
  for (const event of rolledBack) event.outcome = "rolled-back";
  await write(rolledBack, "rollback");
}

function inputOf({ serial, type, tenant, orderingKey }) {
  return { type, tenant, body: payloadOf(serial), orderingKey };
}

function keyedInputOf(event) {
  return { ...inputOf(event), idempotencyKey: `event-${event.serial}` };
}
