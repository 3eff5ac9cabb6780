import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from "@opentelemetry/resources";
import {
  BasicTracerProvider,
  BatchSpanProcessor,
  type SpanExporter,
} from "@opentelemetry/sdk-trace-base";
import { messageOf } from "../../model/errors.ts";
import type { Logger } from "../../model/logger.ts";
import { VERSION } from "../../model/version.ts";

/**
 * The SDK reads the rest of its settings from the `OTEL_` variables. The provider is not registered
 * as the global one, which belongs to a program that embeds the gateway.
 */
export async function startProvider(
  protocol: "http/protobuf" | "http/json",
  logger: Logger,
): Promise<BasicTracerProvider> {
  const { OTLPTraceExporter } = await (protocol === "http/json"
    ? import("@opentelemetry/exporter-trace-otlp-http")
    : import("@opentelemetry/exporter-trace-otlp-proto"));
  const exporter = loggingFailures(new OTLPTraceExporter(), logger);

  const resource = defaultResource()
    .merge(resourceFromAttributes({ "service.name": "reknock", "service.version": VERSION }))
    .merge(detectResources({ detectors: [envDetector] }));
  return new BasicTracerProvider({ resource, spanProcessors: [new BatchSpanProcessor(exporter)] });
}

/** The SDK drops spans in silence. This logs the first failure and the recovery. */
function loggingFailures(exporter: SpanExporter, logger: Logger): SpanExporter {
  let isFailing = false;

  return {
    export(spans, done) {
      exporter.export(spans, (result) => {
        const { error } = result;
        if (error && !isFailing) {
          const message = "Spans are being dropped. Check the collector and its OTEL_ settings";
          logger.warn({ cause: messageOf(error) }, message);
        }
        if (!error && isFailing) logger.info({}, "Exporting spans has resumed");
        isFailing = error !== undefined;
        done(result);
      });
    },
    shutdown: () => exporter.shutdown(),
  };
}
