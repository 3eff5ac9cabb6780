import { expect, test } from "vitest";
import { readBodyFields } from "../../src/model/body-fields.ts";
import { runInSteps } from "../../src/model/steps.ts";

async function read(body, paths) {
  const request = new Response(body);
  const type = request.headers.get("content-type") ?? "";
  const bytes = new Uint8Array(await request.arrayBuffer());
  return runInSteps(readBodyFields(bytes, type, paths));
}

test("a dotted path finds text, and numbers with all of their digits", async () => {
  const json = `{"id": 820982911946154508, "a": {"b": [{}, {"c\\u0064": "é\\n"}]}, "on": true,
    "none": null, "long": "${"x".repeat(2 ** 20)}"}`;
  const paths = ["id", "a.b.1.cd", "a.b", "a.b.2", "on", "none", "long", "id.x", "constructor"];

  const fields = await read(json, paths);
  expect({ ...fields }).toEqual({ id: "820982911946154508", "a.b.1.cd": "é\n" });
  expect(fields.constructor).toBeUndefined();
  expect({ ...(await read('[{"id": -1}]', ["0.id"])) }).toEqual({ "0.id": "-1" });
  expect({ ...(await read('{"id": "a",', ["id"])) }).toEqual({});
});

test("a form's fields are found by name, and its payload's by path", async () => {
  const entries = { "data[id]": "a&b", "x.y": "☃", payload: '{"event": {"type": "t"}}' };
  const multipart = new FormData();
  multipart.append("file", new Blob([Buffer.alloc(1_500_000, "\r\n--")]), "x.y");
  for (const [name, value] of Object.entries(entries)) multipart.append(name, value);

  for (const form of [new URLSearchParams(entries), multipart]) {
    const fields = await read(form, ["data[id]", "x.y", "event.type", "file", "missing"]);
    expect({ ...fields }).toEqual({ "data[id]": "a&b", "x.y": "☃", "event.type": "t" });
  }
});
