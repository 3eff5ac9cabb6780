import { pause, persist, Unexpected, until } from "./patience.js";
import { payloadOf } from "./payload.js";

const ROLLBACK_EVERY = 4;
const LARGEST_BATCH = 500;
const BATCHES_PER_FAULT = 8;
const REST_MS = 20;
const REST_AFTER_FAILURE_MS = 1000;

/** Batches wait while the backlog is larger, so that faults strike delivering as well as accepting. */
const COMFORTABLE_BACKLOG = 15_000;

/** A gateway that has lost events never catches up, and the run must still reach its verdict. */
const MAX_WAIT_MS = 10_000;

/** Runs every producer until the traffic is complete. */
export async function produce(world, { events, faults }) {
  const batchSize = Math.min(LARGEST_BATCH, Math.ceil(events / (faults + 1) / BATCHES_PER_FAULT));
  const producers = [
    { name: "batch", size: batchSize, submit: sendBatchOnce },
    { name: "keyed-batch", size: Math.ceil(batchSize / 2), submit: sendKeyedBatch },
    { name: "outbox", size: Math.ceil(batchSize / 5), submit: commitToOutbox },
    ...[1, 2, 3].map((number) => ({ name: `single-${number}`, size: 1, submit: sendSingle })),
  ];
  await Promise.all(producers.map((producer) => keepProducing(world, producer)));
}

async function keepProducing(world, { name, size, submit }) {
  const { traffic, signal } = world;
  for (let round = 0; ; round += 1) {
    const events = await traffic.take(size, name, signal);
    if (events.length > 0) await submit(world, events, round);
    if (traffic.isComplete) return;

    await pause(REST_MS, signal);
    if (size > 1) await letDeliveriesCatchUp(world);
  }
}

function letDeliveriesCatchUp({ traffic, receivers, signal }) {
  const deadline = Date.now() + MAX_WAIT_MS;
  const backlog = () =>
    [...receivers.values()].reduce((left, it) => left - it.firstAttempts, traffic.acknowledged);
  const mayGoOn = () => backlog() <= COMFORTABLE_BACKLOG || traffic.isComplete;
  return until(() => mayGoOn() || Date.now() > deadline, signal);
}

/** With no idempotency keys a failed batch cannot be sent again: it may have been stored. */
async function sendBatchOnce({ api, traffic, signal }, events) {
  try {
    const { body } = await api.tryOnce("POST", "/v1/events/batch", { events: events.map(inputOf) });
    traffic.acknowledge(events, body.data);
  } catch (error) {
    if (error instanceof Unexpected) throw error;
    traffic.abandon(events);
    await pause(REST_AFTER_FAILURE_MS, signal);
  }
}

async function sendKeyedBatch({ api, traffic }, events) {
  const { body } = await api.insist("POST", "/v1/events/batch", {
    events: events.map(keyedInputOf),
  });
  traffic.acknowledge(events, body.data);
}

async function sendSingle({ api, traffic }, events) {
  const { body, idempotencyKey, type, orderingKey } = keyedInputOf(events[0]);
  const query = new URLSearchParams(orderingKey ? { type, orderingKey } : { type });
  const headers = { "idempotency-key": idempotencyKey };
  const response = await api.insist("POST", `/v1/events?${query}`, body, headers);
  traffic.acknowledge(events, [response.body]);
}

async function commitToOutbox({ database, traffic, signal }, events, round) {
  const write = (some, ending) =>
    persist(() => database.writeOutbox(some.map(keyedInputOf), ending), signal);

  await write(events, "commit");
  traffic.acknowledge(events);
  if (round % ROLLBACK_EVERY !== 0) return;

  const doomed = traffic.makeUp(2, "rollback");
  for (const event of doomed) event.outcome = "rolled-back";
  await write(doomed, "rollback");
}

function inputOf({ serial, type, orderingKey }) {
  return { type, body: payloadOf(serial), orderingKey };
}

function keyedInputOf(event) {
  return { ...inputOf(event), idempotencyKey: `event-${event.serial}` };
}
