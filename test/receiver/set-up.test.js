import { inspect } from "node:util";
import pg from "pg";
import { expect, test } from "vitest";
import { memoryStore, postgresStore, sqliteStore } from "../../src/receiver/index.ts";
import { newConsumer } from "./support/consumer.js";
import { SECRET } from "./support/sender.js";

test.each([
  [{ secret: undefined }, "secret is missing"],
  [{ secret: " " }, "secret is missing"],
  [{ secret: [] }, "secret is an empty list"],
  [{ secret: [SECRET, undefined] }, "secret[1] is missing"],
  [{ store: undefined }, "store must be"],
  [{ store: memoryStore }, "store must be"],
  [{ onError: "log" }, "onError must be a function"],
  [{ toleranceSeconds: "5m" }, "toleranceSeconds must be a finite number"],
  [{ maxBodyBytes: Number.NaN }, "maxBodyBytes must be a finite number"],
  [{ secrets: [SECRET] }, 'no option "secrets"'],
])("refuses bad options at set-up (%#)", (options, problem) => {
  expect(() => newConsumer(options)).toThrow(problem);
});

test.each([
  ["cut short", "whsec_c2hvcnQ="],
  ["in quotes", `"${SECRET}"`],
  ["not base64", "whsec_correct horse battery staple!"],
  ["a private key", SECRET.replace("whsec_", "whsk_")],
  ["a public key cut short", "whpk_c2hvcnQ="],
  ["bytes", Buffer.from(SECRET)],
])("refuses a secret that is %s, without quoting it", async (_, secret) => {
  const error = await (async () => newConsumer({ secret }))().catch((thrown) => thrown);

  expect(error.message).toContain("secret is malformed");
  expect(inspect(error)).not.toContain(String(secret).slice(7, 14));
});

test("says what each store needs", () => {
  expect(() => postgresStore(new pg.Client())).toThrow("takes a pg Pool");
  expect(() => sqliteStore("app.db")).toThrow("takes an open better-sqlite3 Database");
  expect(() => memoryStore({ retention: "7d" })).toThrow("It has: scope, retentionSeconds");
  expect(() => memoryStore({ retentionSeconds: 0 })).toThrow("above 0");
  expect(() => memoryStore({ scope: "" })).toThrow("scope must be a name");
});
