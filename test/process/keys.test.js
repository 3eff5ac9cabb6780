import { expect, test } from "vitest";
import { clientOf } from "../support/client.js";
import { newDatabase } from "../support/databases.js";
import { startGateway, startProcess } from "../support/gateway.js";
import { refusalOf, run } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";

const A_KEY = /rk_\w+/;

const statusOfReading = async (url, key) =>
  (await clientOf(url, key).request("GET", "/v1/events")).status;

test("the first key is printed once, by the first start that gets to serve the API", async () => {
  const database = await newDatabase();
  const start = (...flags) => startProcess({ database, flags, env: { REKNOCK_API_KEY: "" } });
  const { port } = await startReceiver();

  expect(await refusalOf(["serve", "--database", database, "--port", String(port)])).toBe(
    `Port ${port} is already in use. Stop what is using it, or choose another with --port.`,
  );

  const first = await start();
  const [key] = await first.program.printed(A_KEY);
  const second = await start();
  expect(await statusOfReading(second.url, key)).toBe(200);

  await Promise.all([first, second].map(({ program }) => program.stop("SIGTERM")));
  expect(first.program.stderr + second.program.stderr + second.program.stdout).not.toMatch(A_KEY);
});

test("keys are created, listed and revoked beside a running gateway", async () => {
  const { url, database } = await startGateway();
  const keys = (...args) => run(["keys", ...args, "--database", database]);

  const { stdout, stderr } = await keys("create", "--scope", "send", "--name", "billing");
  expect(stderr).toContain(` in ${database.startsWith("postgres") ? "PostgreSQL" : database}.`);
  expect(stdout).toMatch(/^rk_\w+\n$/);
  const key = stdout.trim();

  const listing = await keys("list");
  const [id] = /key_\w+/.exec(listing.stdout);
  expect(listing.stdout).toMatch(new RegExp(`billing +send +${key.slice(-4)}`));
  expect(listing.stdout).not.toContain(key);

  expect(await clientOf(url, key).send()).toMatchObject({ deliveries: 0 });
  expect(await statusOfReading(url, key)).toBe(403);

  const revoked = JSON.parse((await keys("revoke", id, "--json")).stdout);
  expect(revoked).toMatchObject({ id, revokedAt: expect.any(String) });
  expect(await statusOfReading(url, key)).toBe(401);
});

test("a key can be revoked by its own text, and an unknown one is refused", async () => {
  const { keys } = (await startGateway()).runtime;
  const { id, key } = await keys.create({ scope: "read" });

  expect(await keys.revoke(key)).toMatchObject({ id });
  await expect(keys.revoke("key_unknown")).rejects.toThrow("There is no such key.");
});
