import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { startReceiver } from "../support/receiver.js";

/** Each route in the OpenAPI document, with a made-up id in its path. */
async function routesOf(gateway) {
  const { paths } = await gateway.get("/openapi.json");
  return Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({
      method: method.toUpperCase(),
      template: path,
      path: path.replace(/\{(id|name)\}/, "none"),
      operation,
    })),
  );
}

const versioned = async (gateway) =>
  (await routesOf(gateway)).filter(({ path }) => path.startsWith("/v1/"));

test("nothing under /v1 is open", async () => {
  const gateway = await startGateway();
  const disguised = ["/v1/unknown", "//v1/events", "/%761/events", "/v1/events/"];
  const routes = [
    ...(await versioned(gateway)),
    ...disguised.map((path) => ({ method: "GET", path })),
  ];

  for (const { method, path } of routes) {
    for (const authorization of [null, "Bearer wrong", "Basic abc"]) {
      const { status, headers } = await gateway.request(method, path, undefined, { authorization });
      expect([method, path, status]).toEqual([method, path, 401]);
      expect(headers.get("www-authenticate")).toBe("Bearer");
    }
  }
});

test("every route refuses an unknown query parameter by name", async () => {
  const gateway = await startGateway();

  for (const { method, path, operation } of await versioned(gateway)) {
    if (operation.requestBody && path !== "/v1/events") continue;
    const { body } = await gateway.request(method, `${path}?colour=red`);
    expect(body.detail).toContain('Unknown query parameter "colour"');
  }
});

test("an unknown id is 404 on every route that reads or acts on one", async () => {
  const gateway = await startGateway();
  const routes = (await versioned(gateway)).filter(
    ({ template, method }) =>
      template.includes("{id}") && method !== "PUT" && !template.includes("keys"),
  );

  for (const { method, path, operation } of routes) {
    const examples = operation.requestBody?.content["application/json"].examples ?? {};
    const answer = await gateway.request(method, path, Object.values(examples)[0]?.value);
    expect(answer.body).toMatchObject({ status: 404, detail: expect.stringContaining('"none"') });
  }
});

test("errors are problems that name the cause", async () => {
  const gateway = await startGateway();
  const cases = [
    ["GET", "/v1/destination", undefined, 404, 'no route "GET /v1/destination"'],
    ["GET", "/nothing", undefined, 404, "/openapi.json lists them"],
    ["GET", "/v1/events/%zz", undefined, 400, "percent escape"],
    ["GET", "/v1/events/a%00b", undefined, 400, "control characters"],
    ["GET", "/v1/events?limit=1001", undefined, 400, "limit must be at most 1,000."],
    ["GET", "/v1/events?limit=many", undefined, 400, "limit must be a number."],
    ["GET", "/v1/events?since=01/02/2030", undefined, 400, "since must be a time with a zone"],
    ["GET", "/v1/events?since=2030-01-02T10:00:00", undefined, 400, "must be a time with a zone"],
    ["GET", "/v1/deliveries?cursor=evt_1", undefined, 400, "is not from this list"],
    ["GET", "/v1/deliveries?status=failed", undefined, 400, "one of: pending, succeeded, dead"],
    ["POST", "/v1/destinations", undefined, 400, "The body must be a JSON object."],
    ["POST", "/v1/destinations", "{url:1}", 400, "The body is not valid JSON"],
    ["POST", "/v1/destinations", " ".repeat(2_000_000), 413, "limit of 1MB"],
    ["POST", "/v1/destinations/a/pause", { until: "noon" }, 400, 'Unknown field "until"'],
    ["PUT", "/v1/destinations/a.b", { url: "https://receiver.test" }, 400, "1 to 64 letters"],
  ];

  for (const [method, path, body, status, detail] of cases) {
    const answer = await gateway.request(method, path, body);
    expect(answer.headers.get("content-type")).toContain("application/problem+json");
    expect(answer).toMatchObject({
      status,
      body: { status, code: expect.any(String), detail: expect.stringContaining(detail) },
    });
  }
});

test("a body is described as required exactly where leaving it out is refused", async () => {
  const gateway = await startGateway();
  const routes = (await versioned(gateway)).filter(({ operation }) => operation.requestBody);

  for (const { method, path, operation } of routes) {
    const { status } = await gateway.request(method, path);
    expect([path, operation.requestBody.required]).toEqual([path, status === 400]);
  }
  expect(routes.some(({ operation }) => !operation.requestBody.required)).toBe(true);
});

test("JSON is read as people send it: saved on Windows, or by a bare curl -d", async () => {
  const gateway = await startGateway();
  const text = '\uFEFF{\r\n  "url": " https://receiver.test/a "\r\n}\r\n';
  const form = { "content-type": "application/x-www-form-urlencoded" };

  const { body } = await gateway.request("POST", "/v1/destinations", text, form);

  expect(body.url).toBe("https://receiver.test/a");
});

test("the OpenAPI document describes each route, its key and its problems", async () => {
  const routes = await versioned(await startGateway());

  for (const { operation } of routes) {
    expect(operation).toMatchObject({
      summary: expect.any(String),
      security: [{ apiKey: [] }],
      responses: { default: { content: { "application/problem+json": {} } } },
    });
    expect(JSON.stringify(operation.responses)).not.toContain('"additionalProperties":false');
  }
  expect(new Set(routes.map(({ operation }) => operation.operationId)).size).toBe(routes.length);
});

test("a worker serves only its health and metrics, and an api process sends nothing", async () => {
  const api = await startGateway({ role: "api" });
  await api.addDestination(await startReceiver());
  const event = await api.send();
  expect(await api.get("/readyz")).toEqual({ status: "ok" });
  expect(await api.delivery(event)).toMatchObject({
    attemptCount: 0,
    waitingFor: { kind: "turn" },
  });

  const worker = await startGateway({ database: api.database, role: "worker" });

  expect(await api.finished(event)).toMatchObject({ status: "succeeded" });
  const paths = ["/healthz", "/readyz", "/metrics", "/v1/events", "/openapi.json", "/"];
  const answers = await Promise.all(paths.map((path) => worker.request("GET", path)));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 404, 404, 404]);
  expect(answers[3].body.detail).toContain("A worker serves only");
});
