import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../model/logger.ts";
import type { Sighting } from "../store/queue/survey.ts";
import type { Store } from "../store/store.ts";
import { Trouble } from "./trouble.ts";

export const SURVEY_INTERVAL_MS = 500;

/** A survey's cost grows with the lanes that have work, so many of them stretch the interval. */
const INTERVAL_MS_PER_LANE = 0.25;

/** Polls the store for lanes with work. This alone keeps deliveries going; wake-ups only hurry. */
export async function keepSurveying(
  store: Pick<Store, "surveyLanes">,
  onSightings: (sightings: Sighting[]) => void,
  options: { logger: Logger; intervalMs: number; signal: AbortSignal },
): Promise<void> {
  const { logger, intervalMs, signal } = options;
  const trouble = new Trouble(logger, "Polling for work");

  while (!signal.aborted) {
    let pauseMs: number;
    try {
      const sightings = await store.surveyLanes();
      onSightings(sightings);
      trouble.succeeded();
      pauseMs = sightings.length * INTERVAL_MS_PER_LANE;
    } catch (error) {
      pauseMs = trouble.failed(error);
    }
    await sleep(Math.max(intervalMs, pauseMs), null, { signal }).catch(() => {});
  }
}
