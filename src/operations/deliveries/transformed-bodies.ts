import type { Transaction } from "../../db/transaction.ts";
import { loadExpressions } from "../../expressions/load.ts";
import type { Delivery } from "../../model/delivery.ts";
import { describeTransformed, type RequestRecord } from "../../model/request-record.ts";
import { findDestination } from "../destinations/destinations.ts";
import { readExpressionInput } from "./expression-input.ts";

/** Each attempt of a delivery repeats its body in the answer. */
const MAX_SHOWN_BYTES = 64 * 1024;

/**
 * Returns a function that gives the body which an attempt sent, by running the destination's
 * transform again. It gives null if the body is large, or the transform now makes another.
 */
export function readTransformedBody(tx: Transaction, delivery: Delivery) {
  let current: ReturnType<typeof transformAgain> | undefined;

  return async (sent: NonNullable<RequestRecord["transformed"]>): Promise<string | null> => {
    if (sent.size > MAX_SHOWN_BYTES) return null;

    current ??= transformAgain(tx, delivery);
    const payload = await current;
    if (!payload || describeTransformed({ payload, contentType: null })?.hash !== sent.hash) {
      return null;
    }
    return Buffer.from(payload).toString();
  };
}

async function transformAgain(tx: Transaction, delivery: Delivery): Promise<Uint8Array | null> {
  const transform = (await findDestination(tx, delivery.destinationId))?.target.transform;
  if (!transform) return null;

  const { applyTransform, EventVariables } = await loadExpressions();
  const variables = new EventVariables(await readExpressionInput(tx, delivery.eventId));
  const result = await applyTransform(transform, variables);
  return result.kind === "transformed" ? result.payload.bytes : null;
}
