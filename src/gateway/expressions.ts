import type { z } from "zod";
import type { Failure } from "../expressions/expressions.ts";
import { loadExpressions } from "../expressions/load.ts";
import {
  type ExpressionInput,
  type Preview,
  type PreviewInput,
  previewInput,
} from "../model/expression.ts";
import { newId } from "../model/ids.ts";
import { maskProviderHeaders } from "../model/provider-headers.ts";
import { DEFAULT_TENANT, TEST_EVENT_TYPE } from "../model/topics.ts";
import { parse } from "../model/validation.ts";
import { assertHasPayload } from "../operations/deliveries/events.ts";
import type { Store } from "../operations/store.ts";

export class Expressions {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Tries a filter and a transform on one event. The transform runs even if the filter is false. */
  async preview(input: PreviewInput): Promise<Preview> {
    const { filter, transform, ...sample } = parse(previewInput, input);
    const { applyFilter, applyTransform, EventVariables, problemOf } = await loadExpressions();
    const variables = new EventVariables(await this.#read(sample));

    // What saving would refuse is an error even if this event never reaches the fault.
    function refusalOf(source: string, use: "filter" | "transform"): Failure | null {
      const problem = problemOf(source, use);
      return problem ? { kind: "failed", cause: `The ${use} ${problem}.` } : null;
    }

    const filtered = filter
      ? (refusalOf(filter, "filter") ?? (await applyFilter(filter, variables)))
      : null;
    const result = transform
      ? (refusalOf(transform.body, "transform") ?? (await applyTransform(transform, variables)))
      : null;
    const failures = [filtered, result].flatMap((one) => (one?.kind === "failed" ? one.cause : []));
    return {
      matches: filtered === null || filtered.kind === "match",
      body: result?.kind === "transformed" ? Buffer.from(result.payload.bytes).toString() : null,
      error: failures.join(" ") || null,
      ...(filtered?.kind === "skip" && { missingField: filtered.missingField }),
    };
  }

  async #read({ eventId, body }: z.output<typeof previewInput>): Promise<ExpressionInput> {
    const { role, tenant } = this.#store.principal;
    if (eventId === undefined) return sampleOf(body, tenant ?? DEFAULT_TENANT);

    const event = await this.#store.readExpressionInput(eventId);
    if (event.size === 0) assertHasPayload(await this.#store.getEvent(eventId));

    // Only an admin key could also have a provider's tokens delivered to a server of its own.
    if (role === "admin" || !event.headers) return event;
    return { ...event, headers: maskProviderHeaders(event.headers) };
  }
}

function sampleOf(body: unknown, tenant: string): ExpressionInput {
  const payload = Buffer.from(typeof body === "string" ? body : JSON.stringify(body));
  const createdAt = Date.now();
  return {
    id: newId("evt", createdAt),
    type: TEST_EVENT_TYPE,
    tenant,
    source: "api",
    createdAt,
    contentEncoding: null,
    size: payload.length,
    payload,
    headers: undefined,
  };
}
