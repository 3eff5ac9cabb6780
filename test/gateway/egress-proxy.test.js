import { describe, expect, test } from "vitest";
import { createGateway } from "../../src/index.ts";
import { makeCertificate } from "../support/certificate.js";
import { eventually } from "../support/client.js";
import { QUICK, SLOW, startGateway } from "../support/gateway.js";
import { addLane, waitForDispatch } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { hasTinyproxy } from "../support/programs.js";
import { startRawReceiver, startReceiver } from "../support/receiver.js";
import { PROXY_PASSWORD, startTinyproxy } from "../support/tinyproxy.js";

const ADDRESSES = { "receiver.test": "127.0.0.1", "inside.test": "127.0.0.2" };
const resolve = async (name) => [{ address: ADDRESSES[name], family: 4 }];

async function firstAttempt(gateway, url, { by = gateway, ...fields } = {}) {
  const { id } = await by.addDestination(
    { url },
    by === gateway ? { retry: SLOW, ...fields } : fields,
  );
  return (await gateway.attempted(await gateway.send("{}", { destinationId: id }))).attempts[0];
}

describe.runIf(hasTinyproxy)("through tinyproxy", () => {
  test("HTTP, HTTPS and token requests are tunnelled to the address that was checked", async () => {
    const proxy = await startTinyproxy();
    const gateway = await startGateway({ egressProxy: proxy.url, resolve });
    const certificate = makeCertificate(null, "DNS:receiver.test");
    const plain = await startReceiver();
    const secure = await startReceiver([204], certificate);
    const tokens = await startReceiver([{ status: 200, body: '{"access_token":"a"}' }]);

    const auth = { type: "oauth2", tokenUrl: tokens.url, clientId: "a", clientSecret: "b" };
    const tls = { ca: String(certificate.cert) };
    const attempts = [
      await firstAttempt(gateway, `http://receiver.test:${plain.port}/`),
      await firstAttempt(gateway, `https://receiver.test:${secure.port}/`, { tls, auth }),
    ];
    expect(attempts.map(({ statusCode }) => statusCode)).toEqual([200, 204]);
    await eventually(() => proxy.tunnels().length === 3);
    expect(proxy.tunnels()).toEqual([plain, tokens, secure].map(({ port }) => `127.0.0.1:${port}`));
    expect(plain.arrivals[0].headers).toEqual(attempts[0].request.headers);

    const portal = await openPortal(gateway, "default");
    const refused = [
      await firstAttempt(gateway, `http://inside.test:${plain.port}/`),
      await firstAttempt(gateway, `http://receiver.test:${plain.port}/`, { by: portal }),
    ];
    expect(refused.map(({ error }) => error.kind)).toEqual(["blocked", "blocked"]);
    expect(proxy.tunnels()).toHaveLength(3);
  });

  test("a bypassed address is reached directly, and a proxy that resolves gets the name", async () => {
    const [proxy, receiver] = [await startTinyproxy(), await startReceiver()];
    const gateway = await startGateway({
      egressProxy: proxy.url,
      egressProxyBypass: ["127.0.0.0/8"],
      egressProxyResolves: true,
      resolve: () => Promise.reject(new Error("This network has no DNS.")),
    });

    expect((await firstAttempt(gateway, receiver.url)).statusCode).toBe(200);
    expect((await firstAttempt(gateway, `http://localhost:${receiver.port}/`)).statusCode).toBe(
      200,
    );
    await eventually(() => proxy.tunnels().length > 0);
    expect(proxy.tunnels()).toEqual([`localhost:${receiver.port}`]);
    await expect(gateway.addDestination({ url: "http://127.0.0.2/" })).rejects.toThrow(
      /not a public/,
    );
  });

  test("while it is down no destination is disabled, and waiting costs no attempts", async () => {
    const proxy = await startTinyproxy();
    const gateway = await startGateway({ egressProxy: proxy.url });
    const breaker = { failures: 3, cooldown: "1h", maxCooldown: "1h", disableAfter: "10m" };
    const lane = await addLane(gateway, [200], { breaker, retry: QUICK });
    await proxy.stop();

    const events = await gateway.sendMany(30);
    await lane.breakerIs("open");
    gateway.clock.advance("61m");
    await eventually(async () => (await lane.transitions()).length >= 3);
    await lane.breakerIs("open");
    expect(await gateway.get(`${lane.path}/lane`)).toMatchObject({ disablesAt: null });
    expect((await lane.health()).lastFailure).toMatchObject({
      errorKind: "proxy",
      message: "The egress proxy could not be reached (ECONNREFUSED).",
    });
    const attempts = (await gateway.deliveries()).map(({ attemptCount }) => attemptCount);
    expect(attempts.reduce((sum, count) => sum + count)).toBeLessThan(12);

    await proxy.start();
    gateway.clock.advance("61m");
    await lane.receiver.received(events.length);
    await waitForDispatch(gateway);
    expect((await gateway.get(lane.path)).status).toBe("active");
  });

  test("a wrong password is the proxy's failure, and is shown nowhere", async () => {
    const [proxy, receiver] = [await startTinyproxy(), await startReceiver()];
    const gateway = await startGateway({ egressProxy: proxy.url.replace("@", "x@") });

    const attempt = await firstAttempt(gateway, receiver.url);
    expect(attempt.error).toEqual({ kind: "proxy", message: expect.stringMatching(/password/) });
    expect(JSON.stringify([attempt, gateway.logs])).not.toContain(PROXY_PASSWORD);
  });
});

test("whatever a proxy answers, it is not taken for the receiver's answer", async () => {
  let answer;
  const [proxy, receiver] = [
    await startRawReceiver((socket) => answer(socket)),
    await startReceiver(),
  ];
  const gateway = await startGateway({ egressProxy: `127.0.0.1:${proxy.port}` });

  for (const [behaviour, cause, timeout = "10s"] of [
    [(socket) => socket.end("HTTP/1.1 410 Gone\r\n\r\n"), /answered 410/],
    [(socket) => socket.end("SSH-2.0-OpenSSH\r\n\r\n"), /not HTTP/],
    [(socket) => socket.write("a".repeat(20_000)), /not HTTP/],
    [(socket) => socket.end(), /closed the connection/],
    [(socket) => socket.resetAndDestroy(), /closed the connection/],
    [() => {}, /no connection within 500ms/, "500ms"],
  ]) {
    answer = behaviour;
    const { error, decision } = await firstAttempt(gateway, receiver.url, { timeout });
    expect(error).toEqual({ kind: "proxy", message: expect.stringMatching(cause) });
    expect(decision).toMatch(/is retried/);
  }
  expect(receiver.sockets).toEqual([]);

  answer = (socket) => socket.end("HTTP/1.1 407 Who\r\n\r\n");
  await gateway.addDestination(receiver, { tenant: "acme", retry: SLOW });
  const { id, attempts } = await gateway.attempted(await gateway.send("{}", { tenant: "acme" }));
  expect(attempts[0].error.message).toContain("--egress-proxy");
  const seen = await (await openPortal(gateway, "acme")).get(`/v1/deliveries/${id}`);
  expect(seen.attempts[0].error.message).toBe("The egress proxy answered 407.");
});

test.each([
  [{ egressProxy: "socks5://user:hunter2@proxy.test" }, /^egressProxy must be http:/],
  [{ egressProxy: "http://user:hunter2#@proxy.test" }, /percent-encoded/],
  [{ egressProxyResolves: true }, /^egressProxy is required/],
])("%o is refused, without the password", async (options, cause) => {
  const { message } = await createGateway(options).catch((error) => error);
  expect(message).toMatch(cause);
  expect(message).not.toContain("hunter2");
});
