import { defineConfig } from "vitest/config";
import { chromium, hasPostgres, hasServerPrograms, pgbouncer } from "./test/support/programs.js";

const ON_EVERY_ENGINE = "test/{gateway,process,upgrade,torture,receiver/engines}/**/*.test.js";

/** What these test lies in front of the database or behind it, so one engine is enough. */
const ON_SQLITE_ALONE = [
  "test/gateway/{destination-urls,preset-edits,providers,receivers,retry-policy,uploads}.test.js",
  "test/gateway/{source-checks,twilio}.test.js",
  "test/process/{portal-delivery,tls}.test.js",
  "test/torture/checker.test.js",
];

// Node reads this file of certificates at each start, which triples the time to start a process.
delete process.env.NODE_EXTRA_CA_CERTS;

function project(name, test) {
  const common = {
    isolate: false,
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { requireAssertions: true },
  };
  return { test: { name, ...common, ...test } };
}

const projects = [
  project("unit", {
    include: [
      "test/{policy,model,signing,expressions,outbound,worker,telemetry,http,simulator,cli}/**/*.test.js",
      "test/{client,db,openapi,receiver}/*.test.js",
      "test/browser/parts/*.test.js",
    ],
  }),
  project("sqlite", { include: [ON_EVERY_ENGINE, "test/{db,receiver}/sqlite/**/*.test.js"] }),
  chromium && project("browser", { include: ["test/browser/*.test.js"] }),
  hasPostgres &&
    project("postgres", {
      include: [ON_EVERY_ENGINE, "test/{browser,db,receiver}/postgres/**/*.test.js"],
      exclude: [
        ...ON_SQLITE_ALONE,
        !chromium && "test/browser/**",
        !hasServerPrograms && "test/{db/postgres/own-server,torture}/**",
        !pgbouncer && "test/db/postgres/pgbouncer.test.js",
      ].filter(Boolean),
      globalSetup: "test/support/postgres-setup.js",
    }),
];

export default defineConfig({
  test: {
    projects: projects.filter(Boolean),
    globalSetup: ["test/support/programs.js", "test/support/build.js"],
    // Most tests spend much of their time waiting, so two cores have room for three.
    maxWorkers: 3,
  },
});
