import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { newDatabase } from "../support/databases.js";
import { SLOW, startProcess } from "../support/gateway.js";
import { HANG, startReceiver } from "../support/receiver.js";

const limitedTo = (count) => ["sh", "-c", `ulimit -n ${count} && exec "$@"`, "sh"];

const withLimits = test.skipIf(process.platform === "win32");

withLimits("with 256 descriptors, 300 receivers get every event at the first attempt", async () => {
  const gateway = await startProcess({ wrapper: limitedTo(256) });
  // Each receiver has a port of its own, and asks that its connections be kept.
  const answer = { status: 200, headers: { "keep-alive": "timeout=600" } };
  const receivers = await Promise.all(Array.from({ length: 300 }, () => startReceiver([HANG])));
  for (const receiver of receivers) await gateway.addDestination(receiver, { retry: SLOW });

  await gateway.sendMany(2);
  await Promise.any(receivers.map((receiver) => receiver.received()));
  const probes = await Promise.all(
    Array.from({ length: 20 }, () => fetch(`${gateway.url}/healthz`)),
  );
  for (const receiver of receivers) {
    receiver.script = [answer];
    for (const arrival of receiver.arrivals) arrival.answer(answer);
  }
  await gateway.drained();

  const outcomes = (await gateway.deliveries()).map((one) => [one.status, one.attemptCount]);
  expect(outcomes).toEqual(Array(600).fill(["succeeded", 1]));
  expect(probes.every(({ ok }) => ok)).toBe(true);
  expect(gateway.program.stderr).toContain('"descriptorLimit":256,"maxSockets":80');
  expect(gateway.program.stderr).not.toContain("out of file descriptors");
});

/** A host program that takes every descriptor, and gives them back once the gateway complains. */
const PROGRAM = `
  import { closeSync, openSync } from "node:fs";
  import { setTimeout as sleep } from "node:timers/promises";
  import { createGateway } from "reknock";

  const [database, url] = process.argv.slice(1);
  const taken = [];
  const logs = [];
  function error({ shortage }, message) {
    if (!shortage) return;
    logs.push(message);
    for (const descriptor of taken.splice(0)) closeSync(descriptor);
  }
  const logger = { debug() {}, info() {}, warn() {}, error };
  const gateway = await createGateway({ database, logger, allowNetwork: ["127.0.0.1"], minFreeDisk: "0B" });
  const { id } = await gateway.destinations.create({ url, retry: { maxAttempts: 1 }, breaker: { failures: 1 } });

  await gateway.events.send({ type: "thing.happened", body: "{}" });
  try {
    for (;;) taken.push(openSync("/dev/null"));
  } catch {}
  while (taken.length > 0) await sleep(10);
  while ((await gateway.deliveries.list({ status: "pending" })).data.length > 0) await sleep(10);

  const [delivery] = (await gateway.deliveries.list({})).data;
  const { health } = await gateway.destinations.get(id);
  await gateway.close();
  console.log(JSON.stringify({ delivery, health, logs }));
`;

withLimits.each(["127.0.0.1", "localhost"])(
  "having no descriptor for %s costs no attempt, and is logged with the remedy",
  async (host) => {
    const { port } = await startReceiver();
    // Node opens hundreds of the library's modules at once.
    const [shell, ...wrapper] = limitedTo(1024);
    const node = [process.execPath, "--input-type=module", "--eval", PROGRAM];

    const { stdout } = await promisify(execFile)(
      shell,
      [...wrapper, ...node, await newDatabase(), `http://${host}:${port}/`],
      { cwd: new URL("../..", import.meta.url), timeout: 50_000 },
    );

    expect(JSON.parse(stdout)).toMatchObject({
      delivery: { status: "succeeded", attemptCount: 1 },
      health: { breaker: "closed" },
      logs: [expect.stringContaining("ulimit -n")],
    });
  },
);
