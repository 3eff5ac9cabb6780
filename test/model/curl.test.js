import { expect, test } from "vitest";
import { needsPayload, toCurl } from "../../src/model/curl.ts";

const headers = { "webhook-id": "evt_1", "content-length": "2" };
const request = { url: "https://hooks.test/", headers };

test("the event's payload never stands in for a body that a transform made", () => {
  const payload = Buffer.from("{}");

  expect(toCurl({ ...request, body: "" }, payload).command).toMatch(/--data-raw ''$/);
  for (const body of [null, "a\tb"]) {
    expect(needsPayload({ ...request, body })).toBe(false);
    expect(toCurl({ ...request, body }, payload).file).toBe("evt_1.transformed");
  }
});

test("a header beyond ASCII gets the bytes that were sent", () => {
  const recorded = Buffer.from("clé").toString("latin1");
  const { command } = toCurl({ ...request, headers: { ...headers, "x-key": recorded } });
  expect(command).toContain("'x-key: clé'");
});
