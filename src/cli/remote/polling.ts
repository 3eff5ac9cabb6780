import { setTimeout as sleep } from "node:timers/promises";
import { isUnavailable } from "./failure.ts";
import { note } from "./output.ts";

export const POLL_MS = 250;

const PATIENCE_MS = 60_000;

/** Retries a read for up to a minute while the gateway is unavailable, as during a restart. */
export async function patiently<Answer>(read: () => Promise<Answer>): Promise<Answer> {
  const deadline = performance.now() + PATIENCE_MS;
  for (let failures = 0; ; failures += 1) {
    try {
      return await read();
    } catch (error) {
      if (!isUnavailable(error) || performance.now() > deadline) throw error;
      if (failures === 0) note(`${error.message} Trying again for a minute.`);
      await sleep(POLL_MS * 2);
    }
  }
}
