import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { expect, onTestFinished, test } from "vitest";
import { AddressRace, alternateFamilies } from "../../src/outbound/address-race.ts";
import { socketsWithin } from "../../src/outbound/descriptor-limit.ts";
import { shortageOf } from "../../src/outbound/shortages.ts";
import { makeCertificate } from "../support/certificate.js";
import { eventually } from "../support/client.js";
import { HANG, startReceiver } from "../support/receiver.js";
import { closed, newSender } from "./sending.js";

/** Other systems have only one loopback address, and do not drop packets in this way. */
const onLinux = test.runIf(process.platform === "linux");

const resolveTo =
  (...addresses) =>
  async () =>
    addresses.map((address) => ({ address, family: 4 }));

const BLOCKED_SERVER = `
  const { parentPort, workerData: { host, port, gate } } = require("node:worker_threads");
  const server = require("node:http").createServer((_, response) => response.end(host));
  server.listen({ host, port, backlog: 1 }, () => {
    parentPort.postMessage(server.address().port);
    Atomics.wait(gate, 0, 0);
  });
`;

/** A receiver whose queue of connections is full, so that each SYN is lost until `release`. */
async function startLosingPackets(host, wantedPort = 0) {
  const gate = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { host, port: wantedPort, gate };
  const worker = new Worker(BLOCKED_SERVER, { eval: true, workerData, execArgv: [] });
  onTestFinished(() => worker.terminate());
  const [port] = await once(worker, "message");

  const queued = [connect(port, host), connect(port, host)];
  await Promise.all(
    queued.map((socket) =>
      once(
        socket.on("error", () => {}),
        "connect",
      ),
    ),
  );

  function release() {
    Atomics.store(gate, 0, 1);
    Atomics.notify(gate, 0);
  }
  return { port, release };
}

onLinux("an address that does not answer loses to the next one", async () => {
  const receiver = await startReceiver();
  await startLosingPackets("127.0.0.2", receiver.port);
  const send = newSender({ resolve: resolveTo("127.0.0.2", "127.0.0.1") });

  expect(await send(`http://two.test:${receiver.port}/`)).toMatchObject({ statusCode: 200 });
});

onLinux("an address that lost one packet stays in the race", async () => {
  const { port, release } = await startLosingPackets("127.0.0.2");
  await startLosingPackets("127.0.0.3", port);
  const send = newSender({ resolve: resolveTo("127.0.0.2", "127.0.0.3") });

  const result = send(`http://two.test:${port}/`);
  await nextTurn();
  release();

  expect(await result).toMatchObject({ statusCode: 200, body: "127.0.0.2" });
});

onLinux.each([0, 1])(
  "a race with %i spare sockets succeeds, and gives them back",
  async (count) => {
    const { port } = await startReceiver();
    await startLosingPackets("127.0.0.2", port);
    const spare = { count };

    const socket = await new AddressRace(["127.0.0.2", "127.0.0.1"], port, spare).winner;

    expect([socket.remoteAddress, spare.count]).toEqual(["127.0.0.1", count]);
    socket.destroy();
  },
);

onLinux("requests that time out while connecting free their sockets", async () => {
  const { port } = await startLosingPackets("127.0.0.2");
  const send = newSender({ descriptorLimit: 0 });
  const url = `http://127.0.0.2:${port}/`;

  const sends = Array.from({ length: send.maxSockets }, () => send(url, { timeoutMs: 50 }));
  for (const result of await Promise.all(sends)) expect(result.kind).toBe("error");

  expect(await send((await startReceiver()).url)).toMatchObject({ statusCode: 200 });
});

onLinux("a connection has TCP keep-alive, so that a NAT keeps it during a long wait", async () => {
  const receiver = await startReceiver([{ status: 200, headers: { "keep-alive": "timeout=600" } }]);
  await newSender()(receiver.url);

  const hex = (port) => port.toString(16).toUpperCase().padStart(4, "0");
  const ends = `:${hex(receiver.sockets[0].remotePort)} 0100007F:${hex(receiver.port)}`;
  // After the ends come the state, the queues and the kind of timer, which is 02 for keep-alive.
  const withTimer = new RegExp(`${ends} 01 \\S+ 02:`);
  const hasTimer = () => withTimer.test(readFileSync("/proc/net/tcp", "utf8"));
  expect(await eventually(hasTimer)).toBe(true);
});

test("TLS asks for the host in ASCII with no final dot, and for no name at an address", async () => {
  const names = [];
  function SNICallback(name, done) {
    names.push(name);
    done();
  }
  const { port, arrivals } = await startReceiver([200], { ...makeCertificate(), SNICallback });
  const send = newSender({ resolve: resolveTo("127.0.0.1") });

  for (const host of ["bücher.test", "shop.test.", "127.0.0.1"]) {
    expect(await send(`https://${host}:${port}/`)).toMatchObject({ error: "tls" });
  }

  expect(names).toEqual(["xn--bcher-kva.test", "shop.test"]);
  expect(arrivals).toEqual([]);
});

test("address families take turns, starting with the resolver's first", () => {
  expect(alternateFamilies(["::2", "::3", "::4", "10.0.0.1"])).toEqual([
    "::2",
    "10.0.0.1",
    "::3",
    "::4",
  ]);
  expect(alternateFamilies(["10.0.0.1", "::2", "::3"])).toEqual(["10.0.0.1", "::2", "::3"]);
});

test("a tenant's URL does not get a connection that the operator's URL opened", async () => {
  const { port } = await startReceiver();
  const send = newSender({ resolve: resolveTo("127.0.0.1") });
  const url = `http://internal.test:${port}/`;
  await send(url);

  expect(await send(url, { target: { publicOnly: true } })).toMatchObject({ error: "blocked" });
});

test("an idle connection is closed before the time that its server announced", async () => {
  const receiver = await startReceiver([{ status: 200, headers: { "keep-alive": "timeout=1" } }]);

  await newSender()(receiver.url);

  await closed(receiver.sockets[0]);
  expect(receiver.sockets[0].readableEnded).toBe(true);
});

test("idle connections count towards the limit, and the longest idle makes way", async () => {
  const send = newSender({ descriptorLimit: 0, resolve: resolveTo("127.0.0.1") });
  const { port, sockets } = await startReceiver([
    { status: 200, headers: { "keep-alive": "timeout=600" } },
  ]);

  for (let index = 0; index < send.maxSockets + 2; index++)
    await send(`http://${index}.test:${port}/`);

  await Promise.all(sockets.slice(0, 2).map(closed));
  expect(sockets.filter((socket) => !socket.closed)).toHaveLength(send.maxSockets);
});

test("a request beyond the limit is not made", async () => {
  const send = newSender({ descriptorLimit: 0 });
  const receiver = await startReceiver([HANG]);
  for (let index = 0; index < send.maxSockets; index++) void send(receiver.url);

  expect(await send(receiver.url)).toBeNull();
  await eventually(() => receiver.arrivals.length === send.maxSockets);
});

test("receivers get less than half of the descriptors", () => {
  expect([256, 1024, Infinity].map(socketsWithin)).toEqual([80, 464, Infinity]);
});

test.each([
  ["EMFILE", "ulimit -n"],
  ["ENFILE", "fs.file-max"],
  ["EADDRNOTAVAIL", "ip_local_port_range"],
  ["ENOBUFS", "out of memory"],
  ["EAI_MEMORY", "out of memory"],
])("%s is no result, and is logged once with the remedy", async (code, remedy) => {
  const logs = [];
  const send = newSender({
    resolve: () => Promise.reject(Object.assign(new Error(code), { code })),
    logger: { info() {}, error: (_fields, message) => logs.push(message) },
  });

  expect([await send("http://a.test/"), await send("http://b.test/")]).toEqual([null, null]);
  expect(logs).toEqual([expect.stringContaining(remedy)]);
});

test("having no IPv6 address is not a shortage of ports", () => {
  const failure = (address) => Object.assign(new Error(), { code: "EADDRNOTAVAIL", address });
  const global = { family: "IPv6", scopeid: 0, internal: false };
  const linkLocal = { family: "IPv6", scopeid: 2, internal: false };
  const loopback = { family: "IPv6", scopeid: 0, internal: true };

  expect(shortageOf(failure("2001:db8::1"), () => ({ eth0: [linkLocal, loopback] }))).toBeNull();
  expect(shortageOf(failure("2001:db8::1"), () => ({ eth0: [global] }))).toBe("ports");
  expect(shortageOf(failure("192.0.2.1"), () => ({}))).toBe("ports");
});
