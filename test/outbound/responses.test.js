import { once } from "node:events";
import { connect } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Connection } from "../../src/outbound/connection.ts";
import { ResponseParser } from "../../src/outbound/response-parser.ts";
import { startRawReceiver } from "../support/receiver.js";
import { NOT_RESPONSES, ODD_RESPONSES } from "./odd-responses.js";
import { closed, NO_CONTENT, newSender, startAnswering } from "./sending.js";

/** More than the system buffers, so that the write cannot finish unless the receiver reads. */
const LARGE = Buffer.alloc(32 * 1024 * 1024);

const answering = (text) => startAnswering((socket) => socket.write(text));

function parse(pieces) {
  const parser = new ResponseParser();
  for (const piece of pieces) parser.push(piece);
  parser.end();
  return parser;
}

function textOf({ interims, status, lineEnd, chunks, isChunked }) {
  const body = chunks.join("");
  const sized = chunks.flatMap((chunk) => [chunk.length.toString(16), chunk]);
  const rest = isChunked
    ? ["Transfer-Encoding: chunked", "", ...sized, "0", "", ""]
    : [`Content-Length: ${body.length}`, "", body];

  const early = interims.flatMap((interim) => [`HTTP/1.1 ${interim} Wait`, ""]);
  return [...early, `HTTP/1.1 ${status} Done`, ...rest].join(lineEnd);
}

test.each(ODD_RESPONSES)("the status decides a response with $name", async (odd) => {
  const send = newSender();
  const receiver = await startAnswering((socket) => {
    socket.write(odd.text, "latin1");
    if (odd.ending === "end") socket.end();
    if (odd.ending === "reset") socket.resetAndDestroy();
  });

  const results = [await send(receiver.url), await send(receiver.url)];

  const expected = { kind: "response", statusCode: odd.status, body: odd.body };
  expect(results).toMatchObject([expected, expected]);
  expect(results[0].durationMs).toBeLessThan(49_000);
  expect(receiver.sockets).toHaveLength(odd.isReused ? 1 : 2);
  if (!odd.isReused) await closed(receiver.sockets[0]);
});

test.each(NOT_RESPONSES)("%s is a protocol error", async (_name, text) => {
  const receiver = await startAnswering((socket) => socket.write(text, "latin1"));

  expect(await newSender()(receiver.url)).toMatchObject({ kind: "error", error: "protocol" });
  await closed(receiver.sockets[0]);
});

test("a response means the same when it arrives a byte at a time", () => {
  for (const { name, text, status, body, isReused } of ODD_RESPONSES) {
    const bytes = Buffer.from(text.slice(0, 100_000), "latin1");

    const parser = parse(Array.from(bytes, (_, index) => bytes.subarray(index, index + 1)));

    expect([name, parser.statusCode, parser.allowsReuse]).toEqual([name, status, isReused]);
    if (isReused) expect(Buffer.concat(parser.body).toString()).toBe(body);
  }
});

test("a response is read exactly, wherever it is split, and is not reusable before its end", () => {
  const bytes = fc.uint8Array({ minLength: 1, maxLength: 20 }).map((all) => Buffer.from(all));
  const piece = fc.oneof(
    bytes.map((all) => all.toString("latin1")),
    fc.constantFrom("\r\n", "0\r\n\r\n", "HTTP/1.1 200 OK\r\n\r\n"),
  );
  const response = fc.record({
    interims: fc.array(fc.constantFrom(100, 102, 103), { maxLength: 2 }),
    status: fc.constantFrom(200, 202, 410, 503),
    lineEnd: fc.constantFrom("\r\n", "\n"),
    chunks: fc.array(piece, { maxLength: 4 }),
    isChunked: fc.boolean(),
  });

  const property = fc.property(response, fc.array(fc.nat()), (parts, cuts) => {
    const whole = Buffer.from(textOf(parts), "latin1");
    const starts = [0, ...cuts.map((cut) => cut % whole.length)].sort((a, b) => a - b);

    const parser = new ResponseParser();
    for (const [index, start] of starts.entries()) {
      expect(parser.isOver).toBe(false);
      parser.push(whole.subarray(start, starts[index + 1]));
    }

    expect([parser.statusCode, parser.allowsReuse]).toEqual([parts.status, true]);
    expect(Buffer.concat(parser.body).toString("latin1")).toBe(parts.chunks.join(""));
  });

  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("nothing after a status line changes the status, and nothing may follow a reusable response", () => {
  const fragment = fc.oneof(
    fc.constantFrom("\r\n", "\r\n", "\n", " ", ":", "0", "2", "HTTP/1.1 500 Oops"),
    fc.constantFrom("Content-Length: 2\r\n", "Transfer-Encoding: chunked\r\n"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const property = fc.property(fc.array(fragment, { maxLength: 20 }), (fragments) => {
    const parser = parse(["HTTP/1.1 202 OK\r\n", ...fragments].map((text) => Buffer.from(text)));
    expect(parser.statusCode).toBe(202);

    if (parser.allowsReuse) parser.push(Buffer.from("\n"));
    expect(parser.allowsReuse).toBe(false);
  });

  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("the history keeps a bounded part of large headers, and Retry-After counts after them", async () => {
  const padding = `X-Pad: ${"x".repeat(100)}\r\n`.repeat(400);
  const receiver = await answering(
    `HTTP/1.1 503 Busy\r\n${padding}Retry-After: 7\r\nContent-Length: 0\r\n\r\n`,
  );

  const { retryAfter, headersJson } = await newSender()(receiver.url);

  expect(retryAfter).toEqual(["7"]);
  expect(headersJson.length).toBeLessThan(17_000);
});

test("secrets are masked across a fold, across chunks, in UTF-8 and at a cut-off", async () => {
  const receiver = await answering(
    "HTTP/1.1 200 OK\r\nX-Folded: got\r\n pässwörd\r\nSet-Cookie: a=1\r\nSet-Cookie: b=2\r\n" +
      `X-Long: ${"x".repeat(4090)}pässwörd\r\nTransfer-Encoding: chunked\r\n\r\n` +
      "5\r\npäss\r\n5\r\nwörd\r\n0\r\n\r\n",
  );

  const { headersJson, body } = await newSender()(receiver.url.replace("//", "//ops:pässwörd@"));

  expect(JSON.parse(headersJson)).toMatchObject({
    "x-folded": "got ********",
    "set-cookie": "********",
  });
  expect(headersJson).not.toContain("päs");
  expect(body).toBe("********");
});

test.each([
  ["stops reading", (socket) => socket.pause()],
  ["closes", (socket) => socket.end()],
  ["resets the connection", (socket) => socket.resetAndDestroy()],
])("a refusal of a large body counts when the receiver then %s", async (_name, afterwards) => {
  const send = newSender();
  const receiver = await startRawReceiver((socket) => {
    if (socket.bytesWritten > 0) return;
    socket.write("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n");
    afterwards(socket);
  });

  expect(await send(receiver.url, { body: LARGE })).toMatchObject({ statusCode: 413 });
  expect(await send(receiver.url)).toMatchObject({ statusCode: 413 });
  expect(receiver.sockets).toHaveLength(2);
});

test("a refusal is still read when the write fails first", async () => {
  const receiver = await startRawReceiver((peer) => peer.setNoDelay().write("ready"));
  const socket = connect(receiver.port, "127.0.0.1");
  socket.write("x");
  await once(socket, "data");
  const [peer] = receiver.sockets;
  const connection = new Connection(socket, "", () => {});

  // All in one turn, so that the socket cannot be read before it is written.
  peer.write("refusal");
  peer.resetAndDestroy();
  const heard = await new Promise((onData) => {
    const listener = { onData, onClose: onData, onEnd() {}, onWritten() {} };
    connection.send("head", LARGE, listener);
  });

  expect(String(heard)).toBe("refusal");
  expect(connection.isIntact).toBe(false);
});

test.each(["write", "end"])(
  "a receiver that says 2xx early (%s) gets the whole body",
  async (how) => {
    const receiver = await startRawReceiver((socket) => {
      if (socket.bytesWritten === 0) socket[how]("HTTP/1.0 200 OK\r\nContent-Length: 0\r\n\r\n");
    });

    expect(await newSender()(receiver.url, { body: LARGE })).toMatchObject({ statusCode: 200 });

    await closed(receiver.sockets[0]);
    expect(receiver.sockets[0].bytesRead).toBeGreaterThan(LARGE.length);
  },
);

test("bytes on an idle connection close it, and are not the next request's answer", async () => {
  const send = newSender();
  const receiver = await answering("HTTP/1.1 204 \r\nKeep-Alive: timeout=600\r\n\r\n");
  await send(receiver.url);

  receiver.sockets[0].write("HTTP/1.1 408 Timeout\r\nContent-Length: 0\r\n\r\n");
  await closed(receiver.sockets[0]);

  expect(await send(receiver.url)).toMatchObject({ statusCode: 204 });
});

test("a close with no answer is a stale socket only on a connection that was used before", async () => {
  const send = newSender();
  const answers = [NO_CONTENT];
  const receiver = await startAnswering((socket) =>
    answers.length > 0 ? socket.write(answers.pop()) : socket.end(),
  );
  await send(receiver.url);

  expect(await send(receiver.url)).toMatchObject({ error: "reset", staleSocket: true });
  expect(await send(receiver.url)).toMatchObject({ error: "reset", staleSocket: false });
});
