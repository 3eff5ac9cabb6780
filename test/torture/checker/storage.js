import { groupBy, nameOf } from "./traces.js";

export function* acknowledgedIsStored({ traces }) {
  for (const trace of traces) {
    const { event, deliveries } = trace;
    if (event.outcome !== "acknowledged") continue;

    if (deliveries.length === 0) yield `${nameOf(trace)} was acknowledged, and has no delivery`;
    else if (event.id && deliveries.every(({ eventId }) => eventId !== event.id)) {
      yield `${nameOf(trace)} was acknowledged as ${event.id}, and is stored under another id`;
    }
  }
}

export function* nothingExtraIsStored({ traces, unmatched }) {
  for (const { serial, destinationId } of unmatched) {
    yield `${destinationId} was given event ${serial}, which was never meant for it`;
  }
  for (const trace of traces) {
    const { event, deliveries, arrivals } = trace;
    if (deliveries.length > 1) yield `${nameOf(trace)} is stored ${deliveries.length} times`;
    if (deliveries.length === 0 && arrivals.length > 0) {
      yield `${nameOf(trace)} arrived, and has no delivery`;
    }
    if (event.outcome === "rolled-back" && deliveries.length > 0) {
      yield `${nameOf(trace)} was rolled back, and has a delivery`;
    }
  }
}

export function* batchesAreAtomic({ traces }) {
  const unknown = traces.filter(({ event }) => event.outcome === "unknown");
  for (const [first, batch] of groupBy(unknown, ({ event }) => event.submission)) {
    const stored = batch.filter(({ deliveries }) => deliveries.length > 0).length;
    if (stored > 0 && stored < batch.length) {
      yield `the batch from event ${first} has ${stored} of its ${batch.length} deliveries`;
    }
  }
}

export function* erasureLeavesNothing({ erasures }) {
  for (const { tenant, left } of erasures) {
    if (left.length > 0) yield `${tenant} was erased, and still has ${left.join(" and ")}`;
  }
}
