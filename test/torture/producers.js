import { pause, persist, Unexpected } from "./patience.js";
import { payloadOf } from "./payload.js";

const ROLLBACK_EVERY = 4;
const LARGEST_BATCH = 500;
const BATCHES_PER_FAULT = 8;

/** Producers slow down beyond this backlog, so that faults strike accepting and delivering alike. */
const COMFORTABLE_BACKLOG = 10_000;
const REST_MS = { usual: 20, behind: 1000 };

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
  const { traffic, receivers, signal } = world;
  for (let round = 0; ; round += 1) {
    const events = await traffic.take(size, name, signal);
    if (events.length > 0) await submit(world, events, round);
    if (traffic.isComplete) return;

    const isBehind = traffic.acknowledged - countFirstAttempts(receivers) > COMFORTABLE_BACKLOG;
    await pause(isBehind && size > 1 ? REST_MS.behind : REST_MS.usual, signal);
  }
}

function countFirstAttempts(receivers) {
  return [...receivers.values()].reduce((sum, { firstAttempts }) => sum + firstAttempts, 0);
}

/** With no idempotency keys a failed batch cannot be sent again: it may have been stored. */
async function sendBatchOnce({ api, traffic }, events) {
  try {
    const { body } = await api.tryOnce("POST", "/v1/events/batch", { events: events.map(inputOf) });
    traffic.acknowledge(events, body.data);
  } catch (error) {
    if (error instanceof Unexpected) throw error;
    traffic.abandon(events);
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
