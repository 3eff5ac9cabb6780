import { setTimeout as sleep } from "node:timers/promises";
import { isUnavailable } from "./errors.ts";
import { printNote } from "./output.ts";

export const POLL_MS = 250;

const RETRY_TIMEOUT_MS = 60_000;

/** Retries a read for up to a minute while the gateway is unavailable, as during a restart. */
export async function retryWhileUnavailable<Result>(read: () => Promise<Result>): Promise<Result> {
  const deadline = performance.now() + RETRY_TIMEOUT_MS;
  for (let failures = 0; ; failures += 1) {
    try {
      return await read();
    } catch (error) {
      if (!isUnavailable(error) || performance.now() > deadline) throw error;
      if (failures === 0) printNote(`${error.message} Trying again for a minute.`);
      await sleep(POLL_MS * 2);
    }
  }
}

/** The same with no deadline, for a command that runs until it is stopped. */
export async function retryUntilAvailable<Result>(read: () => Promise<Result>): Promise<Result> {
  for (let failures = 0; ; failures += 1) {
    try {
      const result = await read();
      if (failures > 0) printNote("The gateway answers again.");
      return result;
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      if (failures === 0) printNote(`${error.message} Trying again until it answers.`);
      await sleep(POLL_MS * 2);
    }
  }
}
