import { setTimeout as sleep } from "node:timers/promises";
import {
  type Attributes,
  type Context,
  createTraceState,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  type Tracer,
  trace as traceApi,
} from "@opentelemetry/api";
import type { BasicTracerProvider } from "@opentelemetry/sdk-trace-base";
import { codeOf } from "../../model/errors.ts";
import type { NewEvent, Receipt } from "../../model/event.ts";
import { decodeTrace, encodeTrace } from "../../model/trace-context.ts";
import { VERSION } from "../../model/version.ts";
import type { ClaimedDelivery } from "../../operations/dispatch/leases.ts";
import type { HttpResult } from "../../policy/classification.ts";

// No span holds a payload, a header, or a URL's path or credentials, since any may be a secret.

/** A collector that is down delays a shutdown by no more than this. */
const FLUSH_TIMEOUT_MS = 2000;

/** Makes the spans of accepting and of attempts. */
export class Tracing {
  readonly #provider: BasicTracerProvider;
  readonly #tracer: Tracer;

  constructor(provider: BasicTracerProvider) {
    this.#provider = provider;
    this.#tracer = provider.getTracer("reknock", VERSION);
  }

  /** Gives each event a span, which it stores as the parent of its attempts. */
  async traceAccept(events: NewEvent[], store: () => Promise<Receipt[]>): Promise<Receipt[]> {
    const spans = events.map((event) => {
      const parent = event.trace ?? encodeTrace(event.inbound?.headers ?? {});
      const options = { kind: SpanKind.PRODUCER, attributes: attributesOf(event) };
      const span = this.#tracer.startSpan("reknock.accept", options, contextOf(parent));
      event.trace = traceOf(span, parent);
      return span;
    });

    try {
      const receipts = await store();
      for (const [index, { id, deliveries }] of receipts.entries()) {
        spans[index]?.setAttributes({ "reknock.event.id": id, "reknock.deliveries": deliveries });
      }
      return receipts;
    } catch (error) {
      for (const span of spans) fail(span, codeOf(error) || "internal");
      throw error;
    } finally {
      for (const span of spans) span.end();
    }
  }

  /** The request names the attempt's span as its parent. With no request there is no span. */
  async traceAttempt(
    delivery: ClaimedDelivery,
    send: (delivery: ClaimedDelivery) => Promise<HttpResult | null>,
  ): Promise<HttpResult | null> {
    const { event, lease, attempt, target } = delivery;
    const attributes = {
      ...attributesOf(event),
      "reknock.event.id": event.id,
      "reknock.delivery.id": lease.deliveryId,
      "reknock.attempt": attempt,
      "http.request.method": "POST",
      "server.address": new URL(target.url).hostname,
    };
    const options = { kind: SpanKind.CLIENT, attributes };
    const span = this.#tracer.startSpan("reknock.attempt", options, contextOf(event.trace));

    const trace = traceOf(span, event.trace);
    const result = await send({ ...delivery, event: { ...event, trace } });
    if (result) endWithResult(span, result);
    return result;
  }

  /** Exports the spans that are waiting. A failure has already been logged. */
  async close(): Promise<void> {
    const timeout = sleep(FLUSH_TIMEOUT_MS, undefined, { ref: false });
    await Promise.race([this.#provider.shutdown().catch(() => {}), timeout]);
  }
}

function attributesOf(event: Pick<NewEvent, "tenant" | "source" | "type">): Attributes {
  const { tenant, source, type } = event;
  return { "reknock.tenant": tenant, "reknock.source": source, "reknock.event.type": type };
}

function endWithResult(span: Span, result: HttpResult): void {
  if (result.kind === "error") {
    fail(span, result.error);
  } else {
    span.setAttribute("http.response.status_code", result.statusCode);
    if (result.statusCode >= 300) fail(span, String(result.statusCode));
  }
  span.end();
}

function fail(span: Span, type: string): void {
  span.setAttribute("error.type", type).setStatus({ code: SpanStatusCode.ERROR });
}

function contextOf(trace: string | null | undefined): Context {
  if (!trace) return ROOT_CONTEXT;

  const { traceparent, tracestate } = decodeTrace(trace);
  const [, traceId = "", spanId = "", flags = ""] = traceparent.split("-");
  return traceApi.setSpanContext(ROOT_CONTEXT, {
    traceId,
    spanId,
    traceFlags: Number.parseInt(flags, 16),
    traceState: tracestate ? createTraceState(tracestate) : undefined,
    isRemote: true,
  });
}

/** The context that has `span` as its parent, and the caller's `tracestate` unchanged. */
function traceOf(span: Span, parent: string | null | undefined): string {
  const { traceId, spanId, traceFlags } = span.spanContext();
  const traceparent = `00-${traceId}-${spanId}-${traceFlags.toString(16).padStart(2, "0")}`;
  return encodeTrace({ ...decodeTrace(parent ?? ""), traceparent }) ?? traceparent;
}
