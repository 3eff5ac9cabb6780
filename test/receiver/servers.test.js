import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { getRequestListener } from "@hono/node-server";
import express from "express";
import Fastify from "fastify";
import { Hono } from "hono";
import { describe, expect, onTestFinished, test } from "vitest";
import { newConsumer, newGate, serve } from "./support/consumer.js";
import { DUPLICATE, HANDLED, post, readResponse, signed } from "./support/sender.js";

/** A request whose body has no declared length, and goes on until the test ends it. */
function begin(url, headers = {}) {
  const request = httpRequest(url, signed({ headers })).on("error", () => {});
  onTestFinished(() => request.destroy());
  request.flushHeaders();
  return request;
}

describe.each([
  ["node", (receiver) => receiver.node],
  ["fetch", (receiver) => getRequestListener(receiver.fetch, { overrideGlobalObjects: false })],
])("receiver.%s", (_, listenerOf) => {
  async function start(options) {
    const consumer = newConsumer(options);
    return { ...consumer, url: await serve(listenerOf(consumer.receiver)) };
  }

  test("takes a body of exactly maxBodyBytes, and answers 413 to one byte more", async () => {
    const { url } = await start({ maxBodyBytes: 500_000 });

    expect(await post(url, { body: "x".repeat(500_000) })).toEqual(HANDLED);
    expect((await post(url, { id: "b", body: "x".repeat(500_001) })).status).toBe(413);
  });

  test("answers 413 to a declared length without waiting for the body", async () => {
    const { url } = await start();

    const [response] = await once(begin(url, { "content-length": 26 * 2 ** 20 }), "response");

    expect(response.statusCode).toBe(413);
  });

  test("answers 413 to a body that never ends", async () => {
    const { url } = await start({ maxBodyBytes: 1000 });
    const request = begin(url);

    request.write("x".repeat(1001));

    expect((await once(request, "response"))[0].statusCode).toBe(413);
  });

  test("drops a request that is cut off, and takes its retry", async () => {
    const { receiver, events, errors } = newConsumer();
    const arrived = newGate();
    const url = await serve((request, response) => {
      arrived.pass();
      listenerOf(receiver)(request, response);
    });
    const request = begin(url);
    request.write("{}");
    await arrived.reached;

    request.destroy();

    expect(await post(url)).toEqual(HANDLED);
    expect([events.length, errors]).toEqual([1, []]);
  });

  test("answers 405 to anything but POST", async () => {
    const response = await fetch((await start()).url);

    expect([response.status, response.headers.get("allow")]).toEqual([405, "POST"]);
  });
});

describe("a body that was parsed first", () => {
  function expectExplained(answer, { events, errors }, fix) {
    expect(answer).toMatchObject({ status: 500, text: expect.stringContaining(fix) });
    expect(errors).toMatchObject([{ message: answer.text }]);
    expect(events).toEqual([]);
  }

  test("by Express gets a retried error that explains the fix", async () => {
    const consumer = newConsumer();
    const url = await serve(express().use(express.json()).post("/", consumer.receiver.node));

    expectExplained(await post(url), consumer, "before express.json()");
  });

  test("by Fastify gets a retried error that explains the fix", async () => {
    const consumer = newConsumer();
    const app = Fastify().post("/", ({ raw }, reply) => {
      return consumer.receiver.node(raw, reply.hijack().raw);
    });
    await app.ready();

    expectExplained(await post(await serve(app.routing)), consumer, "content type parsers");
  });

  test("by Hono gets a retried error that explains the fix", async () => {
    const consumer = newConsumer();
    const app = new Hono().post("/", async ({ req }) => {
      await req.json();
      return consumer.receiver.fetch(req.raw);
    });
    const url = await serve(getRequestListener(app.fetch, { overrideGlobalObjects: false }));

    expectExplained(await post(url), consumer, "clone()");
    expect((await readResponse(app.request("/", signed()))).text).toContain("clone()");
  });

  test("is no obstacle if express.raw() kept the bytes, or there were none", async () => {
    const { receiver } = newConsumer();
    const raw = await serve(express().post("/", express.raw({ type: "*/*" }), receiver.node));
    const json = await serve(express().post("/", express.json(), receiver.node));

    expect(await post(raw)).toEqual(HANDLED);
    expect(await post(json, { id: "empty", body: "" })).toEqual(HANDLED);
  });
});

test("finishes an event whose request a framework has answered meanwhile", async () => {
  const gate = newGate();
  const { receiver, send } = newConsumer({ handle: gate.pass });
  let receiving;
  const url = await serve((request, response) => {
    receiving = receiver.node(request, response);
    gate.reached.then(() => response.writeHead(504).end());
  });

  expect((await post(url)).status).toBe(504);
  gate.open();
  await receiving;

  expect(await send()).toEqual(DUPLICATE);
});
