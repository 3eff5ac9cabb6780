import { describe, expect, test } from "vitest";
import { requestExamples } from "../../src/http/openapi/request-examples.ts";
import { RESPONSE_EXAMPLES } from "../../src/http/openapi/response-examples.ts";
import { OUTPUT_SCHEMAS } from "../../src/http/openapi/schema-names.ts";
import { buildServer } from "../../src/http/server.ts";
import { startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { operationsOf } from "./operations.js";

const nameOf = (schema) => schema.$ref?.replace("#/components/schemas/", "");
const namesOf = (operations) => operations.map(({ operationId }) => operationId);
const jsonOf = ({ content = {} } = {}) =>
  content["application/json"] ?? content["application/problem+json"];

function lacksExample({ parameters, requestBody }) {
  const inPlace = (place) => parameters.filter((parameter) => parameter.in === place);
  const hasExample = (parameter) => "example" in parameter || "x-example-from" in parameter;
  return (
    (requestBody && !jsonOf(requestBody).examples) ||
    (inPlace("query").length > 0 && !inPlace("query").some(hasExample)) ||
    parameters.some((parameter) => parameter.required && !hasExample(parameter))
  );
}

describe.each(["operator", "portal"])("the document for the %s", (audience) => {
  test("has an example of each input and answer, and a name for each schema", async () => {
    const document = await (await startGateway()).get(`/openapi.json?audience=${audience}`);
    const { schemas } = document.components;
    const operations = operationsOf(document);

    expect(namesOf(operations.filter(lacksExample)), "add to request-examples.ts").toEqual([]);

    for (const operation of operations.filter(({ path }) => path.startsWith("/v1/"))) {
      const { operationId, requestBody, responses } = operation;
      if (requestBody && !requestBody.content["*/*"]) {
        const name = nameOf(jsonOf(requestBody).schema);
        expect(name, `name the body of ${operationId} in schema-names.ts`).toBeDefined();
      }
      for (const { schema } of Object.values(responses).flatMap((one) => jsonOf(one) ?? [])) {
        const named = schemas[nameOf(schema)];
        expect(named, `name the answer of ${operationId} in schema-names.ts`).toBeDefined();
        expect(named.examples, `add ${nameOf(schema)} to response-examples.ts`).toHaveLength(1);
      }
    }

    const referred = JSON.stringify(document).match(/(?<=#\/components\/schemas\/)\w+/g);
    expect(new Set(referred)).toEqual(new Set(Object.keys(schemas)));
  });
});

test("each example belongs to a route, and each example of an answer fits its schema", async () => {
  const operations = operationsOf(await (await startGateway()).get("/openapi.json"));

  for (const [operationId, { query = {} }] of Object.entries(requestExamples("operator"))) {
    const { parameters } = operations.find((one) => one.operationId === operationId);
    const given = parameters.filter((one) => one.in === "query" && "example" in one);
    expect(Object.fromEntries(given.map(({ name, example }) => [name, example]))).toEqual(query);
  }
  for (const [name, example] of Object.entries(RESPONSE_EXAMPLES)) {
    expect(OUTPUT_SCHEMAS[name].parse(example), name).toEqual(example);
  }
});

test("the portal's document has exactly the routes and the fields that a token may use", async () => {
  const gateway = await startGateway();
  const portal = await openPortal(gateway, "acme");
  const whole = await gateway.get("/openapi.json");
  const narrow = await gateway.get("/openapi.json?audience=portal");

  const allowed = [];
  for (const { operationId, method, path, security } of operationsOf(whole)) {
    if (!security) continue;
    const { status } = await portal.request(method, path.replace("{id}", "none"));
    if (status !== 403) allowed.push(operationId);
  }
  expect(namesOf(operationsOf(narrow))).toEqual(allowed);

  for (const field of Object.keys(whole.components.schemas.DestinationPatch.properties)) {
    const patch = { [field]: field === "tenant" ? "globex" : null };
    const { status } = await portal.request("PATCH", "/v1/destinations/none", patch);
    const isListed = field in narrow.components.schemas.DestinationPatch.properties;
    if (field !== "id") expect(isListed, field).toBe(status !== 403);
  }
  expect(JSON.stringify(narrow)).not.toMatch(/SourceInput|PortalLink|your customers|Needs a key/);

  const refused = await gateway.request("GET", "/openapi.json?audience=customer");
  expect(refused).toMatchObject({ status: 400, body: { detail: expect.stringMatching(/portal/) } });
});

test("a public URL whose path is also the start of a route leaves the routes whole", async () => {
  const { runtime } = await startGateway();
  const server = await buildServer(runtime, { publicUrl: "https://example.com/in" });

  const { servers, paths } = (await server.inject("/openapi.json")).json();

  expect(servers).toEqual([{ url: "https://example.com/in" }]);
  expect(Object.keys(paths)).toContain("/in/{sourceId}");
});
