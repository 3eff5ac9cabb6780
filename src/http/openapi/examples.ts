import { idExample } from "./id-examples.ts";
import { namesIn } from "./json-schema.ts";
import { type RequestExample, requestExamples } from "./request-examples.ts";
import { RESPONSE_EXAMPLES } from "./response-examples.ts";
import type { Audience, Document, JsonSchema, Operation } from "./types.ts";

/** Puts an example on each request's input, and on each schema of a response. */
export function addExamples({ paths, components }: Document, audience: Audience): void {
  const examples = requestExamples(audience);
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      addRequestExample(operation, examples[operation.operationId] ?? {});

      const id = operation.parameters?.find((parameter) => parameter.in === "path");
      if (id) Object.assign(id, idExample(method, path, operation.operationId, audience));
    }
  }

  for (const [name, schema] of Object.entries(components.schemas)) {
    const example = responseExample(name) ?? listExample(schema);
    if (example) schema.examples = [example];
  }
}

function addRequestExample(operation: Operation, { query = {}, bodies }: RequestExample): void {
  for (const parameter of operation.parameters ?? []) {
    if (parameter.in === "query") parameter.example = query[parameter.name];
  }

  const media = operation.requestBody?.content["application/json"];
  if (!media || !bodies) return;
  const entries = Object.entries(bodies).map(([title, value]) => [title, { value }]);
  media.examples = Object.fromEntries(entries);
}

function responseExample(name: string | undefined): unknown {
  return Object.entries(RESPONSE_EXAMPLES).find(([known]) => known === name)?.[1];
}

/** A last page that has one item. */
function listExample({ properties = {} }: JsonSchema): object | undefined {
  const item = responseExample(namesIn(properties.data)[0]);
  const nulls = Object.fromEntries(Object.keys(properties).map((name) => [name, null]));
  return item ? { ...nulls, data: [item] } : undefined;
}
