import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { SILENT } from "../../src/model/logger.ts";
import { encodeTrace } from "../../src/model/trace-context.ts";
import { loadTracing } from "../../src/telemetry/tracing/load.ts";
import { newDatabase } from "../support/databases.js";
import { startCollector } from "../support/otlp-receiver.js";
import { HANG } from "../support/receiver.js";

const IDS = "4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

test.each([
  [` 00-${IDS.toUpperCase()}\n`, " a=1 ", `00-${IDS} a=1`],
  [`01-${IDS}-more`, undefined, `00-${IDS}`],
  [`00-${IDS}`, "a=1\r\nx-other: 1", `00-${IDS}`],
  [`00-${IDS}`, `a=${"1".repeat(511)}`, `00-${IDS}`],
  [`00-${IDS}-more`, "a=1", undefined],
  [`ff-${IDS}`, undefined, undefined],
  [`00-${IDS}, 00-${IDS}`, undefined, undefined],
  [`00-${"0".repeat(32)}-00f067aa0ba902b7-01`, undefined, undefined],
  [`00-${"a".repeat(32)}-${"0".repeat(16)}-01`, undefined, undefined],
])("only what is well formed is kept of %j", (traceparent, tracestate, kept) => {
  expect(encodeTrace({ traceparent, tracestate })).toBe(kept);
});

test.each([
  [{ OTEL_SDK_DISABLED: "True" }, []],
  [{ OTEL_TRACES_EXPORTER: "none" }, []],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: " " }, []],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: "localhost:4318" }, ["must be a URL"]],
  [{ OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }, ["must be http/protobuf or http/json"]],
])("nothing is exported with %j", async (env, warnings) => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", (await startCollector()).endpoint);
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const logged = [];

  expect(await loadTracing({ ...SILENT, warn: (_, message) => logged.push(message) })).toBeNull();
  expect(logged).toEqual(warnings.map((text) => expect.stringContaining(text)));
});

/** Prints whether the SDK was loaded. `prom-client` loads `@opentelemetry/api` in any case. */
const PROGRAM = `
  import { createRequire } from "node:module";
  import { createGateway } from "reknock";

  const gateway = await createGateway({ database: process.argv[1], role: "api", minFreeDisk: "0B" });
  await gateway.events.send({ type: "a", body: "{}", traceparent: "00-${IDS}" });
  await gateway.close();
  const files = Object.keys(createRequire(import.meta.url).cache);
  console.log(files.some((file) => /@opentelemetry.(?!api\\W)/.test(file)));
  process.exit();
`;

test("the SDK is loaded only with an endpoint, and a collector that hangs cannot stop a close", async () => {
  const collector = await startCollector([HANG]);
  async function isLoadedWith(endpoint) {
    const otel = { OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_TIMEOUT: "600000" };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      ["--input-type=module", "--eval", PROGRAM, await newDatabase()],
      { cwd: new URL("../..", import.meta.url), env: { ...process.env, ...otel }, timeout: 50_000 },
    );
    return JSON.parse(stdout);
  }

  expect(await Promise.all(["", collector.endpoint].map(isLoadedWith))).toEqual([false, true]);
});
