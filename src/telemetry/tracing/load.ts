import type { Logger } from "../../model/logger.ts";
import type { Tracing } from "./spans.ts";

/** Loads OpenTelemetry only if its variables ask for traces. A bad setting never stops a start. */
export async function loadTracing(logger: Logger): Promise<Tracing | null> {
  const endpoint = readTraceSetting("ENDPOINT");
  const exporters = readVariable("OTEL_TRACES_EXPORTER")?.toLowerCase() ?? "otlp";
  const isDisabled = readVariable("OTEL_SDK_DISABLED")?.toLowerCase() === "true";
  if (!endpoint || isDisabled || !exporters.includes("otlp")) return null;

  // The endpoint stays out of the log, because it may hold a password.
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    const remedy = "OTEL_EXPORTER_OTLP_ENDPOINT must be a URL such as http://localhost:4318";
    logger.warn({}, `Spans are not exported: ${remedy}`);
    return null;
  }
  const protocol = readTraceSetting("PROTOCOL")?.toLowerCase() ?? "http/protobuf";
  if (protocol !== "http/protobuf" && protocol !== "http/json") {
    const remedy = "OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json";
    logger.warn({ protocol }, `Spans are not exported: ${remedy}`);
    return null;
  }

  const [{ startProvider }, { Tracing }] = await Promise.all([
    import("./provider.ts"),
    import("./spans.ts"),
  ]);
  return new Tracing(await startProvider(protocol, logger));
}

function readTraceSetting(name: string): string | undefined {
  return (
    readVariable(`OTEL_EXPORTER_OTLP_TRACES_${name}`) ?? readVariable(`OTEL_EXPORTER_OTLP_${name}`)
  );
}

function readVariable(name: string): string | undefined {
  return process.env[name]?.trim() || undefined;
}
