import { RejectedError, RetryAfterError } from "./errors.ts";
import type { ReceivedEvent } from "./event.ts";
import type { Configuration } from "./options.ts";
import type { ReceiverResponse } from "./responses.ts";
import * as responses from "./responses.ts";

const MIN_WAIT_SECONDS = 5;

/** Gives each verified event to the handler, unless it was handled or is being handled. */
export function handleOnce<Transaction>({ store, handle }: Configuration<Transaction>) {
  // The events in progress are also tracked in memory, so that a duplicate gets a response even
  // while the store has no free connection.
  const startTimes = new Map<string, number>();

  async function run(event: ReceivedEvent): Promise<ReceiverResponse> {
    const outcome = await store.once(event.id, async (transaction) => {
      await handle(event, transaction);
    });

    switch (outcome) {
      case "handled":
        return responses.HANDLED;
      case "duplicate":
        return responses.DUPLICATE;
      case "in-progress":
        return inProgress(0);
    }
  }

  return async (event: ReceivedEvent): Promise<ReceiverResponse> => {
    const startedAt = startTimes.get(event.id);
    if (startedAt !== undefined) return inProgress(performance.now() - startedAt);

    startTimes.set(event.id, performance.now());
    try {
      return await run(event);
    } catch (error) {
      if (error instanceof RetryAfterError)
        return responses.retryAfter(error.seconds, error.message);
      if (error instanceof RejectedError) return responses.rejected(error.message);
      throw error;
    } finally {
      startTimes.delete(event.id);
    }
  };
}

/**
 * The response to a duplicate of an event in progress. It is not a 2xx, because the first request
 * may still fail. `Retry-After` replaces the sender's backoff, so the wait grows with the elapsed
 * time. A fixed wait would let a slow handler use up the event's attempts.
 */
function inProgress(elapsedMs: number): ReceiverResponse {
  const seconds = Math.max(MIN_WAIT_SECONDS, Math.ceil(elapsedMs / 1000));
  return responses.retryAfter(seconds, "An earlier request with this id is still being handled.");
}
