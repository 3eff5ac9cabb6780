import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../model/logger.ts";
import type { Sighting } from "../store/queue/survey.ts";
import type { Store } from "../store/store.ts";
import { Trouble } from "./trouble.ts";

export const SURVEY_INTERVAL_MS = 500;

/** A slow survey is run less often, so that it takes about this share of the time. */
const DUTY = 0.02;
const LONGEST_INTERVAL_MS = 5000;

/** Polls the store for lanes with work. This alone keeps deliveries going; wake-ups only hurry. */
export async function keepSurveying(
  store: Pick<Store, "surveyLanes">,
  onSightings: (sightings: Sighting[]) => void,
  options: { logger: Logger; intervalMs: number; signal: AbortSignal },
): Promise<void> {
  const { logger, intervalMs, signal } = options;
  const trouble = new Trouble(logger, "Polling for work");

  while (!signal.aborted) {
    const startedAt = performance.now();
    let pauseMs: number;
    try {
      onSightings(await store.surveyLanes());
      trouble.succeeded();
      pauseMs = Math.min((performance.now() - startedAt) / DUTY, LONGEST_INTERVAL_MS);
    } catch (error) {
      pauseMs = trouble.failed(error);
    }
    await sleep(Math.max(intervalMs, pauseMs), null, { signal }).catch(() => {});
  }
}
