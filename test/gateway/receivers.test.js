import { once } from "node:events";
import { expect, test } from "vitest";
import { makeCertificate } from "../support/certificate.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { freePort } from "../support/ports.js";
import { HANG, startRawReceiver, startReceiver } from "../support/receiver.js";

const LOOPBACK = [{ address: "127.0.0.1", family: 4 }];

async function firstAttempt(gateway, receiver, fields = {}) {
  const { id } = await gateway.addDestination(receiver, { retry: SLOW, ...fields });
  const delivery = await gateway.attempted(await gateway.send("{}", { destinationId: id }));
  return { status: delivery.status, ...delivery.attempts[0] };
}

function repeatOn(socket, text) {
  const timer = setInterval(() => socket.write(text), 50);
  socket.on("close", () => clearInterval(timer));
}

const closed = (socket) => socket.closed || once(socket, "close").catch(() => {});

test("a 200 with an endless body is one success, and a bounded read", async () => {
  const receiver = await startReceiver(({ response }) => {
    const flood = () => response.write("é".repeat(30_000), (error) => error || flood());
    flood();
    return HANG;
  });

  const attempt = await firstAttempt(await startGateway(), receiver, { timeout: "10m" });

  expect(attempt).toMatchObject({ status: "succeeded", responseBody: "é".repeat(4096) });
  await closed(receiver.sockets[0]);
  expect(receiver.arrivals).toHaveLength(1);
});

test("a 200 stands when its headers or body trickle past the deadline, or are cut off", async () => {
  const gateway = await startGateway();
  const head = "HTTP/1.1 200 OK\r\nContent-Length: 99999\r\n\r\n";
  const trickling = (start) =>
    startRawReceiver((socket) => socket.write(start) && repeatOn(socket, "x"));
  const slowHeaders = await trickling("HTTP/1.1 200 OK\r\nX-Slow: ");
  const cutOff = await startRawReceiver((socket) => socket.end(`${head}par`));

  for (const receiver of [slowHeaders, await trickling(head), cutOff]) {
    const attempt = await firstAttempt(gateway, receiver, { timeout: "1s" });
    expect(attempt).toMatchObject({ status: "succeeded", statusCode: 200 });
  }
});

test.each([
  ["silence", "", ""],
  ["a trickle of header bytes before the status", "HTTP/1.1 103 Early Hints\r\nX-Slow: ", "x"],
  ["endless 102 responses", "", "HTTP/1.1 102 Processing\r\n\r\n"],
])("%s ends at the timeout, and frees the socket", async (_name, start, repeated) => {
  const receiver = await startRawReceiver((socket) => {
    socket.write(start);
    repeatOn(socket, repeated);
  });

  const attempt = await firstAttempt(await startGateway(), receiver, { timeout: "500ms" });

  expect(attempt).toMatchObject({ status: "pending", error: { kind: "timeout" } });
  expect(attempt.durationMs).toBeGreaterThanOrEqual(490);
  await closed(receiver.sockets[0]);
});

test("a TLS handshake that stalls ends at the timeout, and frees the socket", async () => {
  const { port, sockets } = await startRawReceiver(() => {});
  const url = `https://127.0.0.1:${port}/`;

  const attempt = await firstAttempt(await startGateway(), { url }, { timeout: "300ms" });

  expect(attempt.error).toEqual({
    kind: "timeout",
    message: expect.stringMatching(/No connection/),
  });
  await closed(sockets[0]);
});

test("a kept-alive socket that closes as it is reused gets a prompt retry, on the record", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver(({ response }, index) => {
    if (index !== 1) return 200;
    response.socket.destroy();
    return HANG;
  });
  const { id } = await gateway.addDestination(receiver, { retry: SLOW, breaker: { failures: 1 } });
  await gateway.finished(await gateway.send());

  const { status, attempts } = await gateway.finished(await gateway.send());

  expect(status).toBe("succeeded");
  expect(attempts).toMatchObject([
    { error: { kind: "reset" }, decision: expect.stringContaining("at once") },
    { statusCode: 200 },
  ]);
  expect((await gateway.get(`/v1/destinations/${id}/transitions`)).data).toEqual([]);
});

test("a redirect is a failed attempt that shows Location, and is not followed", async () => {
  const page = await startReceiver();
  const receiver = await startReceiver([{ status: 302, headers: { location: page.url } }]);

  const attempt = await firstAttempt(await startGateway(), receiver);

  expect(attempt).toMatchObject({ status: "pending", responseHeaders: { location: page.url } });
  expect(attempt.decision).toContain(page.url);
  expect(page.sockets).toEqual([]);
});

test("each way of failing to get an answer has its own kind, and backs off", async () => {
  const unknownName = Object.assign(new Error("getaddrinfo ENOTFOUND"), { code: "ENOTFOUND" });
  const gateway = await startGateway({ resolve: () => Promise.reject(unknownName) });
  const plain = await startReceiver();
  const cases = [
    ["refused", { url: `http://127.0.0.1:${await freePort()}/` }],
    ["dns", { url: `http://unknown.test:${plain.port}/` }],
    ["tls", await startReceiver([200], makeCertificate())],
    ["tls", { url: plain.url.replace("http", "https") }],
    ["reset", await startRawReceiver((socket) => socket.resetAndDestroy())],
    ["protocol", await startRawReceiver((socket) => socket.write("SSH-2.0-OpenSSH\r\n"))],
  ];

  for (const [kind, receiver] of cases) {
    expect(await firstAttempt(gateway, receiver)).toMatchObject({
      status: "pending",
      statusCode: null,
      error: { kind },
      decision: expect.stringContaining("retried in 10m"),
    });
  }
});

test("a response that is not text is recorded", async () => {
  const receiver = await startReceiver([{ status: 500, body: Buffer.from([0, 0xff, 0x41]) }]);

  const attempt = await firstAttempt(await startGateway(), receiver);

  expect(attempt.responseBody).toBe("\uFFFD\uFFFDA");
});

test("a name whose lookup stalls takes one lookup, and holds up no other destination", async () => {
  const asked = [];
  const resolve = (name) =>
    asked.push(name) && name === "stalls.test" ? new Promise(() => {}) : Promise.resolve(LOOPBACK);
  const gateway = await startGateway({ resolve });
  const receiver = await startReceiver();
  const stalled = { url: `http://stalls.test:${receiver.port}/` };
  const { id } = await gateway.addDestination(stalled, { timeout: "300ms", retry: SLOW });
  await gateway.addDestination({ url: `http://works.test:${receiver.port}/` });

  await gateway.sendMany(4);

  await receiver.received(4);
  const timedOut = await gateway.attempted(await gateway.send("{}", { destinationId: id }));
  expect(timedOut.attempts[0].error.kind).toBe("timeout");
  expect(asked.filter((name) => name === "stalls.test")).toHaveLength(1);
});

test("a name that has resolved before does not wait for a resolver that is stuck", async () => {
  const answers = [Promise.resolve(LOOPBACK)];
  const gateway = await startGateway({ resolve: () => answers.shift() ?? new Promise(() => {}) });
  const receiver = await startReceiver([{ status: 200, headers: { connection: "close" } }]);
  await gateway.addDestination({ url: `http://known.test:${receiver.port}/` });
  await gateway.finished(await gateway.send());

  expect(await gateway.finished(await gateway.send())).toMatchObject({ attemptCount: 1 });
});

test("loopback in any spelling is refused when saved, unless it is allowed", async () => {
  const strict = await startGateway({ allowNetwork: [] });
  const lenient = await startGateway();
  const { port } = await startReceiver();

  for (const host of ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]", "localhost"]) {
    const url = `http://${host}:${port}/`;
    expect((await strict.request("POST", "/v1/destinations", { url })).body).toMatchObject({
      status: 400,
      code: "forbidden_address",
      detail: expect.stringContaining("--allow-network 127.0.0.1/32"),
    });
    expect(await firstAttempt(lenient, { url })).toMatchObject({ status: "succeeded" });
  }
});

test("an address that is no longer allowed is blocked at the attempt", async () => {
  const before = await startGateway();
  const receiver = await startReceiver();
  await before.addDestination(receiver);
  await before.stop();
  const gateway = await startGateway({ database: before.database, allowNetwork: [] });

  expect(await gateway.finished(await gateway.send())).toMatchObject({ reason: "blocked" });
  expect(receiver.sockets).toEqual([]);
});

test("a name that changes its answer to a forbidden address is blocked", async () => {
  const receiver = await startReceiver([{ status: 500, headers: { connection: "close" } }]);
  const answers = [LOOPBACK];
  const resolve = async () => answers.shift() ?? [{ address: "127.0.0.2", family: 4 }];
  const gateway = await startGateway({ resolve });
  await gateway.addDestination({ url: `http://rebinds.test:${receiver.port}/` }, { retry: QUICK });

  const { reason, attempts } = await gateway.finished(await gateway.send());

  expect(reason).toBe("blocked");
  expect(attempts).toMatchObject([
    { statusCode: 500 },
    { error: { kind: "blocked", message: expect.stringContaining("--allow-network") } },
  ]);
});
