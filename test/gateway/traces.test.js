import { afterEach, expect, test, vi } from "vitest";
import { createClient } from "../../src/client/index.ts";
import { eventually, KEY } from "../support/client.js";
import { QUICK, startGateway, startProcess } from "../support/gateway.js";
import { startCollector } from "../support/otlp-receiver.js";
import { startReceiver } from "../support/receiver.js";

const [TRACE, CALLER] = ["4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"];
const traceparent = `00-${TRACE}-${CALLER}-01`;
const tracestate = "vendor=a b,other=1";

afterEach(() => vi.unstubAllEnvs());

/** A gateway reads the variables only as it starts. */
async function startTraced(env, options) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  return startGateway(options).finally(() => vi.unstubAllEnvs());
}

test("with no exporter, each way of sending passes its trace to every attempt, as history shows", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([500, 200]);
  await gateway.addDestination(receiver, { retry: QUICK });
  const headers = { traceparent, tracestate };

  const { attempts } = await gateway.finished(await gateway.send('"http"', {}, headers));
  expect(attempts).toMatchObject([{ request: { headers } }, { request: { headers } }]);

  const own = `00-${"a".repeat(32)}-${CALLER}-00`;
  const event = (name, fields) => ({ type: "a", body: `"${name}"`, ...fields });
  const events = [event("batch"), event("own", { traceparent: own })];
  await gateway.request("POST", "/v1/events/batch", { events }, headers);
  const message = { eventType: "a", payload: { svix: 1 } };
  await gateway.request("POST", "/api/v1/app/default/msg", message, headers);
  await createClient({ url: gateway.url, apiKey: KEY }).events.send(event("client", headers));
  await gateway.runtime.events.send(event("embedded", headers));
  await gateway.send('"malformed"', {}, { traceparent: "00-nonsense", tracestate });
  await gateway.send('"plain"');

  const arrivals = await receiver.received(9);
  const seen = arrivals.map(({ text, headers }) => [text, headers.traceparent, headers.tracestate]);
  const traced = ['"http"', '"http"', '"batch"', '{"svix":1}', '"client"', '"embedded"'];
  expect(seen.sort()).toEqual(
    [
      ...traced.map((text) => [text, traceparent, tracestate]),
      ['"own"', own, undefined],
      ['"malformed"', undefined, undefined],
      ['"plain"', undefined, undefined],
    ].sort(),
  );
});

test("one trace runs from the caller through another process's attempts to the receiver", async () => {
  const collector = await startCollector();
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: collector.endpoint };
  const api = await startTraced({ ...env, OTEL_SERVICE_NAME: "api" }, { role: "api" });
  const worker = await startProcess({ database: api.database, env, flags: ["--role", "worker"] });
  const receiver = await startReceiver([503, 200]);
  await api.addDestination({ url: `${receiver.url}/path-token` }, { retry: QUICK });

  const event = await api.send("{}", {}, { traceparent, tracestate });
  const delivery = await api.finished(event);
  await Promise.all([api.stop(), worker.program.stop("SIGTERM")]);

  const named = (name) => collector.spans().filter((span) => span.name === name);
  const [accepts, attempts] = [named("reknock.accept"), named("reknock.attempt")];
  expect(accepts).toMatchObject([
    {
      traceId: TRACE,
      parentId: CALLER,
      resource: { "service.name": "api" },
      attributes: { "reknock.event.id": event.id, "reknock.deliveries": 1 },
    },
  ]);
  expect(attempts).toMatchObject(
    [503, 200].map((status, index) => ({
      traceId: TRACE,
      parentId: accepts[0].spanId,
      isError: status === 503,
      resource: { "service.name": "reknock" },
      attributes: {
        "reknock.delivery.id": delivery.id,
        "reknock.attempt": index + 1,
        "http.response.status_code": status,
      },
    })),
  );

  const sent = attempts.map(({ spanId }) => ({
    headers: { traceparent: `00-${TRACE}-${spanId}-01`, tracestate },
  }));
  expect(receiver.arrivals).toMatchObject(sent);
  expect(delivery.attempts.map(({ request }) => request)).toMatchObject(sent);
  expect(collector.arrivals[0].path).toBe("/v1/traces");
  expect(collector.arrivals.map(({ text }) => text).join()).not.toContain("path-token");
});

test("an event with no trace starts one, a provider's is continued, and an unsampled one has no spans", async () => {
  const collector = await startCollector();
  const gateway = await startTraced({ OTEL_EXPORTER_OTLP_ENDPOINT: `${collector.endpoint}/\n` });
  const receiver = await startReceiver();
  await gateway.put("/v1/sources/open", { name: "open", provider: "none" });
  await gateway.addDestination(receiver, { sources: ["api", "open"] });

  await gateway.send('"plain"');
  await gateway.request("POST", "/in/open", '"inbound"', { traceparent });
  await gateway.send('"unsampled"', {}, { traceparent: `00-${"a".repeat(32)}-${CALLER}-00` });
  await gateway.request("POST", "/v1/events?type=refused", "not JSON");
  await gateway.drained();
  await gateway.stop();

  const sent = (name) => receiver.arrivals.find(({ text }) => text === `"${name}"`).headers;
  const spanCount = (name) =>
    collector.spans().filter(({ traceId }) => sent(name).traceparent.includes(traceId)).length;
  expect(["plain", "inbound", "unsampled"].map(spanCount)).toEqual([2, 2, 0]);
  expect(sent("inbound").traceparent).toContain(TRACE);
  expect(sent("unsampled").traceparent).toMatch(/^00-a{32}-\w{16}-00$/);
  expect(collector.spans().filter(({ isError }) => isError)).toMatchObject([
    { name: "reknock.accept", attributes: { "error.type": "invalid_payload" } },
  ]);
});

test("a collector that refuses spans costs no delivery, and is logged once", async () => {
  const collector = await startCollector([401, 401, 200]);
  const gateway = await startTraced({
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.endpoint,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_BSP_MAX_EXPORT_BATCH_SIZE: "1",
  });
  await gateway.addDestination(await startReceiver());

  for (const body of ["1", "2"]) {
    expect(await gateway.finished(await gateway.send(body))).toMatchObject({ status: "succeeded" });
  }

  const news = () => gateway.logs.filter(({ message }) => /spans/i.test(message));
  await eventually(() => news().length > 1);
  expect(news()).toMatchObject([{ level: "warn", cause: "Unauthorized" }, { level: "info" }]);
  const [{ scopeSpans }] = JSON.parse(collector.arrivals[0].text).resourceSpans;
  expect(scopeSpans[0].spans[0].name).toMatch(/^reknock\./);
});
