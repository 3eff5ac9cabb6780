import { randomBytes } from "node:crypto";
import { expect, test } from "vitest";
import { eventually } from "../../support/client.js";
import { connectTo, insertInOutbox } from "../../support/databases.js";
import { startGateway, startProcess } from "../../support/gateway.js";
import { canTrace } from "../../support/programs.js";
import { startReceiver } from "../../support/receiver.js";

const API_ONLY = ["--role", "api"];

test("below --min-free-disk new events get 503 and outbox rows wait, while delivering goes on", async () => {
  const roomy = await startGateway({ role: "api" });
  const destination = await roomy.addDestination(await startReceiver());
  const earlier = await roomy.send();
  const query = await connectTo(roomy.database);
  await insertInOutbox(query, {});

  const full = await startGateway({ database: roomy.database, minFreeDisk: "1000TB" });
  const { status, headers, body } = await full.request("POST", "/v1/events?type=a", "{}");

  expect([status, body.code]).toEqual([503, "store_full"]);
  expect(body.detail).toContain("less than --min-free-disk (1000TB)");
  expect(Number(headers.get("retry-after"))).toBeGreaterThan(0);
  expect((await full.finished(earlier)).status).toBe("succeeded");
  expect((await full.request("DELETE", `/v1/destinations/${destination.id}`)).status).toBe(204);

  await eventually(() => full.logs.some(({ message }) => message.includes("Draining the outbox")));
  expect(await query("select problem from reknock.outbox")).toEqual([{ problem: null }]);
});

test("when the file cannot grow, every 202 is on disk and the rest get 503", async () => {
  const wrapper = ["sh", "-c", 'ulimit -f 4096 && exec "$@"', "sh"];
  const cramped = await startProcess({ wrapper, flags: API_ONLY });
  const send = () =>
    cramped.request("POST", "/v1/events?type=a", randomBytes(100_000), {
      "content-type": "application/octet-stream",
    });

  const answers = [];
  while (answers.length < 100) answers.push(...(await Promise.all([send(), send()])));

  const accepted = answers.filter(({ status }) => status === 202);
  const refused = answers.filter(({ status }) => status === 503);
  expect(accepted.length).toBeGreaterThan(0);
  expect(accepted.length + refused.length).toBe(100);
  expect(refused[0].body.detail).toContain("disk has room");
  expect(await cramped.get("/healthz")).toEqual({ status: "ok" });

  await cramped.program.stop("SIGKILL");
  const roomy = await startGateway({ database: cramped.database });
  const stored = (await roomy.get("/v1/events?limit=1000")).data;
  expect(stored.map(({ id }) => id).sort()).toEqual(accepted.map(({ body }) => body.id).sort());
});

test.runIf(canTrace)("each 202 is written only after an fsync has returned", async () => {
  // With -D the gateway stays the direct child, so stopping it leaves no process behind.
  const wrapper = ["strace", "-D", "-f", "-z", "-e", "trace=fsync,fdatasync,write,writev"];
  const gateway = await startProcess({ wrapper, flags: API_ONLY });
  await gateway.get("/healthz");

  for (let count = 0; count < 5; count += 1) await gateway.send();

  await gateway.program.stop("SIGTERM");
  const calls = gateway.program.stderr.match(/sync(?=\()|(?<=HTTP\/1.1 )\d+/g);
  expect(calls.join(" ")).toMatch(/200(( sync)+ 202){5}/);
});
