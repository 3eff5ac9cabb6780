import { mostAtOnce } from "./limits.js";
import { nameOf, requestsTo } from "./stories.js";

/** The requests that surely started while the breaker was not closed. */
export function probesDuring({ destinationId, from, to }, stories) {
  return requestsTo(destinationId, stories).filter(
    ({ startedAt, arrival }) => startedAt > from && arrival.at < to,
  );
}

export function* breakerAdmitsOnlyProbes({ stories, destinations, outages }) {
  for (const outage of outages) {
    const { id, breaker } = destinations.find(({ id }) => id === outage.destinationId);
    const probes = probesDuring(outage, stories);

    const most = mostAtOnce(probes);
    if (most > breaker.probes)
      yield `${id} had ${most} probes at once, of ${breaker.probes} allowed`;
    yield* probesWithinCooldown(probes, outage.cooldownMs);
  }
}

/** Only a first attempt is sure to reopen the breaker: a retry that fails may pass for poison. */
function* probesWithinCooldown(probes, cooldownMs) {
  for (const [index, { arrival, isHeard }] of probes.entries()) {
    const next = probes[index + 1];
    if (!next || !isHeard || arrival.attempt > 1) continue;

    const gapMs = next.arrival.at - arrival.answeredAt;
    if (next.startedAt >= arrival.at && gapMs < cooldownMs) {
      yield `${nameOf(next.story)} came ${gapMs} ms after a failed probe, within the cooldown`;
    }
  }
}
