import { expect, test } from "vitest";
import { readParameters } from "../../../src/db/postgres/connection-parameters.ts";
import { loggerFrom, SILENT } from "../../../src/model/logger.ts";

const read = (url, environment = {}) => readParameters(`postgres://${url}`, environment, SILENT);

test.each([
  ["", {}],
  ["[::1]:6432/app", { host: "::1", port: "6432", dbname: "app" }],
  ["ops:2024#x?y@db/a", { user: "ops", password: "2024#x?y", host: "db", dbname: "a" }],
  ["ops:p@ss:100%@db", { user: "ops", password: "p@ss:100%", host: "db" }],
  ["db?user=ops@tenant", { user: "ops@tenant", host: "db" }],
  ["db/a%2Fb%C3%A9?options=-c+jit%3Doff", { host: "db", dbname: "a/bé", options: "-c jit=off" }],
])("postgres://%s is read", (url, parameters) => {
  expect(read(url)).toEqual(parameters);
});

test("the environment fills in what the URL leaves out", () => {
  expect(read("db", { PGHOST: "other", PGSSLMODE: "require", PGSERVICE: "unused" })).toEqual({
    host: "db",
    sslmode: "require",
  });
  expect(() => read("db", { PGSSLMODE: "on" })).toThrow('PGSSLMODE is "on"');
  expect(() => read("/app", { PGSERVICE: "main" })).toThrow("the service's settings");
});

test.each([
  ["ops:2024/hunter2@db/app", "%2F"],
  ["ops:hunter2/x@db/app", "%2F"],
  ["ops:2024/x?hunter2@db/app", "%3F"],
  ["ops:hunter2@one:5432,two:5432/app", "several hosts"],
  ["/app?host=one,two", "several hosts"],
  ["ops:hunter2@db?sslmode=requre", "Use disable, allow"],
  ["ops:hunter2@db?gssencmode=require", "Encrypt with sslmode"],
  ["ops:hunter2@db?require_auth=scram-sha-256", "channel_binding=require"],
  ["ops:hunter2@db?target_session_attrs=standby", "must write"],
])("postgres://%s is refused with its remedy, and without its password", (url, remedy) => {
  expect(() => read(url)).toThrow(remedy);
  expect(() => read(url)).not.toThrow("hunter2");
});

test("a parameter that has no effect is warned of", () => {
  const lines = [];
  const logger = loggerFrom((level, _fields, message) => lines.push([level, message]));

  readParameters("postgres://db/app?schema=public&sslmode=require", {}, logger);

  expect(lines).toEqual([["warn", 'The parameter "schema" in --database has no effect']]);
});
