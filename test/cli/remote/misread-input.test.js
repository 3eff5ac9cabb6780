import { randomUUID } from "node:crypto";
import { readdirSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { createClient } from "../../../src/client/index.ts";
import { KEY } from "../../support/client.js";
import { temporaryFolder } from "../../support/databases.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway({ maxPayload: "1KB" });
const { reknock } = gateway;

const newClient = (options) => createClient({ url: gateway.url, apiKey: KEY, ...options });
const USERS = [{ id: 1 }, { id: 2 }];

test.each([
  ["an indented array", JSON.stringify(USERS, null, 2), /JSON array.*jq -c/],
  ["an array with an item on each line", '[{"id":1},\n{"id":2}]', /JSON array/],
  ["a large array on one line", JSON.stringify(Array(500).fill(USERS)), /too large.*JSON array/],
  ["an indented object", JSON.stringify(USERS[0], null, 2), /spans several lines/],
  ["objects with bare CR line ends", '{"id":1}\r{"id":2}\r', /carriage return/],
  ["lists with bare CR line ends", "[1]\r[2]\r", /carriage return/],
  ["a broken first line", '{"id":1\n{"id":2}', /Line 1: .*not valid JSON/],
])("send --lines names the cause for %s", async (_, input, cause) => {
  const { code, stderr } = await reknock("send --type a --lines", { input });

  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(cause) });
  expect(stderr).toContain("Nothing was sent.");
});

test("send --lines says when a whole array became one event", async () => {
  const one = await reknock("send --type a --lines", { input: JSON.stringify(USERS) });
  const two = await reknock("send --type a --lines", { input: "[1]\n[2]\n" });

  expect(one).toMatchObject({ code: 0, stderr: expect.stringMatching(/one event.*JSON array/) });
  expect(two).toMatchObject({ code: 0, stderr: expect.not.stringContaining("JSON array") });
});

test("a header that is given twice is refused, since only one would be saved", async () => {
  const command = "destinations create https://hooks.test/ --header X-A:1 --header X-A:2";

  expect((await reknock(command)).stderr).toContain("That header was given already");
});

test("keys create makes no database when REKNOCK_URL is set, unless one is named", async () => {
  const cwd = temporaryFolder();

  const refused = await reknock("keys create", { cwd });
  expect(refused).toMatchObject({ code: 1, stdout: "" });
  expect(refused.stderr).toMatch(/not through REKNOCK_URL.*--database/);
  expect(readdirSync(cwd)).toEqual([]);

  const named = await reknock("keys create --database reknock.db", { cwd });
  expect(named).toMatchObject({ code: 0, stderr: expect.stringContaining("the new database") });
  const beside = await reknock("keys create", { cwd });
  expect(beside).toMatchObject({ code: 0, stderr: expect.stringContaining("does not go through") });
});

test("the client does not send null, a list or an object as text", async () => {
  const { events } = newClient();
  const event = { type: "a.b", body: "{}", tenant: randomUUID() };

  for (const tenant of [null, ["a", "b"], { name: "a" }]) {
    await expect(events.send({ ...event, tenant })).rejects.toThrow("tenant must be one value");
  }
  await expect(events.list({ tenant: ["a", "b"] })).rejects.toThrow("tenant must be one value");
  await expect(events.list({ since: new Date("soon") })).rejects.toThrow("since must be");
  const { id } = await events.send({ ...event, orderingKey: null });
  const found = await events.list({
    tenant: event.tenant,
    type: null,
    since: new Date(0),
    cursor: null,
  });
  expect(found.data).toMatchObject([{ id, orderingKey: null }]);
});

test("the client passes an idempotency key on", async () => {
  const { destinations } = newClient();
  const create = () =>
    destinations.create(
      { url: "http://127.0.0.1:9/", tenant: "keyed" },
      { idempotencyKey: 'é "1"' },
    );

  expect(await create()).toEqual(await create());
});

test("the client refuses an option that cannot work, and warns of one that it does not know", () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());

  expect(() => newClient({ timeoutMs: "30s" })).toThrow("timeoutMs must be");
  newClient({ timeout: 5, sendRetries: Number.NaN });
  expect(warn.mock.calls).toEqual([
    [expect.stringContaining('ignores "timeout"')],
    [expect.stringContaining("uses 5 for sendRetries")],
  ]);
});
