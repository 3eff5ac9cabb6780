import { KEY_ROTATION_TEXT } from "../model/key-rotation-text.ts";
import { type Logger, SILENT } from "../model/logger.ts";
import type { Store } from "../operations/store.ts";
import { BackgroundLoop } from "../worker/background-loop.ts";
import type { Configuration } from "./options.ts";

const POLL_MS = 1000;

/** Long enough to re-encrypt a small database before the start. A large one goes on afterwards. */
const MAX_WORK_AT_START_MS = 1000;

/** Moves the stored secrets to the new key, in a process that was also given the previous one. */
export async function startKeyRotation(
  store: Store,
  { previousEncryptionKey, logger = SILENT }: Configuration,
  pollMs = POLL_MS,
): Promise<BackgroundLoop | null> {
  if (!previousEncryptionKey) return null;

  const advance = rotationStep(store, logger);
  const deadline = performance.now() + MAX_WORK_AT_START_MS;
  // The loop below meets the same failure, and logs it.
  const tryToAdvance = () => advance().catch(() => null);
  while (performance.now() < deadline && (await tryToAdvance()) === "moving");

  return new BackgroundLoop("Changing the encryption key", logger, async () => {
    const startedAt = performance.now();
    const state = await advance();
    // While moving, the database is left to other work for half of the time.
    return { waiting: pollMs, moving: performance.now() - startedAt, done: Infinity }[state];
  });
}

function rotationStep(store: Store, logger: Logger) {
  let lastLogged = "";

  return async (): Promise<keyof typeof KEY_ROTATION_TEXT> => {
    const plan = await store.planKeyRotation();
    if (plan.state === "waiting" && plan.waitingFor.length === 0) {
      await store.switchEncryptionKey();
      return "moving";
    }

    const fields = plan.state === "waiting" ? { waitingFor: plan.waitingFor } : {};
    const progress = JSON.stringify([plan.state, fields]);
    if (progress !== lastLogged) logger.info(fields, KEY_ROTATION_TEXT[plan.state]);
    lastLogged = progress;

    if (plan.state === "moving") {
      const ids = await store.runKeyRotationStep(plan.step);
      const message = "Neither encryption key can read these rows, which are left as they are";
      if (ids.length > 0) logger.warn({ table: plan.step.from.table, ids }, message);
    }
    return plan.state;
  };
}
