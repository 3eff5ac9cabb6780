import { maxConcurrent } from "./limits.js";
import { nameOf, requestsTo } from "./traces.js";

/** The requests that certainly started while the breaker was open or half-open. */
export function probesDuring({ destinationId, from, to }, traces) {
  return requestsTo(destinationId, traces).filter(
    ({ startedAt, arrival }) => startedAt > from && arrival.at < to,
  );
}

export function* breakerAdmitsOnlyProbes({ traces, destinations, outages }) {
  for (const outage of outages) {
    const { id, breaker } = destinations.find(({ id }) => id === outage.destinationId);
    const probes = probesDuring(outage, traces);

    const max = maxConcurrent(probes);
    if (max > breaker.probes) yield `${id} had ${max} probes at once, of ${breaker.probes} allowed`;
    yield* probesWithinCooldown(probes, outage.cooldownMs);
  }
}

/**
 * Checks only probes that were first attempts, because only their failure is certain to reopen the
 * breaker. The gateway may blame a failed retry on the payload and not on the receiver.
 */
function* probesWithinCooldown(probes, cooldownMs) {
  for (const [index, { arrival, hasRecordedResponse }] of probes.entries()) {
    const next = probes[index + 1];
    if (!next || !hasRecordedResponse || arrival.attempt > 1) continue;

    const gapMs = next.arrival.at - arrival.answeredAt;
    if (next.startedAt >= arrival.at && gapMs < cooldownMs) {
      yield `${nameOf(next.trace)} came ${gapMs} ms after a failed probe, within the cooldown`;
    }
  }
}
