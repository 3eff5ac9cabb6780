import { expect, test } from "vitest";
import { makeCertificate } from "../support/certificate.js";
import { markAsNewer, newDatabase } from "../support/databases.js";
import { SLOW, startGateway, startProcess } from "../support/gateway.js";
import { refusalOf } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";

test("of two processes that migrate at once, the api stores and the worker sends", async () => {
  const database = await newDatabase();
  const [api, worker] = await Promise.all([
    startProcess({ database, flags: ["--role", "api"] }),
    startProcess({ database, env: { REKNOCK_ROLE: "worker", REKNOCK_API_KEY: "" } }),
  ]);
  await api.addDestination(await startReceiver([400]));

  const { id } = await api.finished(await api.send());

  expect((await worker.request("GET", "/v1/events")).status).toBe(404);
  expect(await worker.get("/readyz")).toEqual({ status: "ok" });
  await Promise.all([api, worker].map(({ program }) => program.stop("SIGTERM")));
  expect(worker.program.stderr).toContain(id);
  expect(api.program.stderr).not.toContain(id);
  expect(worker.program.stdout).toBe("");
});

test("NODE_EXTRA_CA_CERTS admits a receiver signed by that authority, and no other", async () => {
  const authority = makeCertificate();
  const gateway = await startProcess({ env: { NODE_EXTRA_CA_CERTS: authority.file } });
  const signed = await startReceiver([200], makeCertificate(authority));
  const stranger = await startReceiver([200], makeCertificate());
  await gateway.addDestination(signed, { tenant: "signed" });
  await gateway.addDestination(stranger, { tenant: "stranger", retry: SLOW });

  const trusted = await gateway.finished(await gateway.send("{}", { tenant: "signed" }));
  const refused = await gateway.attempted(await gateway.send("{}", { tenant: "stranger" }));

  expect(trusted.status).toBe("succeeded");
  expect(refused.attempts[0].error.kind).toBe("tls");
});

test("a zone far from UTC changes neither a backoff nor a Retry-After date", async () => {
  const gateway = await startProcess({ env: { TZ: "Pacific/Chatham" } });
  const until = new Date(Date.now() + 3_600_000).toUTCString();
  // The one form of HTTP date that names no zone.
  const asctime = until.replace(/(\w+), (\d+) (\w+) (\d+) (\S+) GMT/, "$1 $3 $2 $5 $4");
  const receiver = await startReceiver([500, { status: 500, headers: { "retry-after": asctime } }]);
  await gateway.addDestination(receiver, { retry: SLOW });

  const backingOff = await gateway.attempted(await gateway.send());
  const toldToWait = await gateway.attempted(await gateway.send());

  const waitMs = Date.parse(backingOff.nextAttemptAt) - receiver.arrivals[0].at;
  expect(Math.round(waitMs / 120_000) * 2).toBe(10);
  expect(Date.parse(toldToWait.nextAttemptAt)).toBe(Date.parse(until));
});

test("a database from a newer version is refused in one message", async () => {
  const { database, stop } = await startGateway();
  await stop();
  await markAsNewer(database);

  expect(await refusalOf(["serve", "--port", "0", "--database", database])).toMatch(
    /written by a newer version of Reknock .* Upgrade Reknock/,
  );
});
