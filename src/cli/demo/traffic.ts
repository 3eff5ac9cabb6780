import { randomInt } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { UseCases } from "../../gateway/use-cases.ts";
import type { EventInput } from "../../model/event.ts";
import type { DemoClock } from "./clock.ts";
import { DEMO_DESTINATIONS, type DemoDestination, HEALTHY_ID } from "./destinations.ts";
import { HOST } from "./receiver.ts";

const CLOCK_STEP_MS = 30_000;
const BACKLOG_POLL_MS = 40;
const TICK_MS = 500;

/** Generates the history: sends events and advances the clock until it reaches the present. */
export async function sendHistory(gateway: UseCases, clock: DemoClock, signal: AbortSignal) {
  while (clock.liveMs < 0 && !signal.aborted) {
    await sendTraffic(gateway, CLOCK_STEP_MS);
    do await sleep(BACKLOG_POLL_MS);
    while (!signal.aborted && (await hasBacklog(gateway)));
    clock.advance(CLOCK_STEP_MS);
  }

  const unrouted = ["subscription.renewed", "subscription.cancelled"];
  await gateway.events.sendBatch(unrouted.map((type) => randomEvent(type, "agency")));
}

export async function sendLive(gateway: UseCases, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await sendTraffic(gateway, TICK_MS);
    await sleep(TICK_MS);
  }
}

/** Whether the healthy destination still has pending deliveries, as happens on a slow machine. */
async function hasBacklog({ destinations }: UseCases): Promise<boolean> {
  return (await destinations.lane(HEALTHY_ID)).backlog > 0;
}

/** Sends each destination the events for `ms` milliseconds of traffic. */
async function sendTraffic({ events, destinations }: UseCases, ms: number): Promise<void> {
  async function sendTo(demoDestination: DemoDestination): Promise<void> {
    const batch = randomEvents(demoDestination, ms);
    if (batch.length === 0) return;

    // The user may have changed the URL to a real server, which must not get made-up events.
    const { url } = await destinations.get(demoDestination.id);
    if (new URL(url).hostname === HOST) await events.sendBatch(batch);
  }
  // The user may have deleted a destination. Keep sending to the others.
  await Promise.allSettled(DEMO_DESTINATIONS.map(sendTo));
}

/** Each event names its destination, so that none goes to a destination that the user adds. */
function randomEvents(
  { id, eventsPerSecond, destination }: DemoDestination,
  ms: number,
): EventInput[] {
  const { tenant, eventTypes } = destination;
  const expected = eventsPerSecond * (ms / 1000) * (0.6 + Math.random() * 0.8);

  return Array.from({ length: Math.floor(expected + Math.random()) }, () => ({
    ...randomEvent(eventTypes[randomInt(eventTypes.length)] ?? "ping", tenant),
    destinationId: id,
  }));
}

function randomEvent(type: string, tenant: string): EventInput {
  const data = {
    id: `${type.split(".")[0]}_${randomInt(100_000, 999_999)}`,
    amount: randomInt(500, 90_000),
    currency: "EUR",
    lines: [{ sku: `SKU-${randomInt(100, 999)}`, quantity: randomInt(1, 5) }],
  };
  return { type, tenant, body: JSON.stringify({ type, data }) };
}
