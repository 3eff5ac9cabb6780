import { startCluster } from "./postgres-cluster.js";

/** Vitest's global set-up for the tests on PostgreSQL. */
export default async function setUp(project) {
  const given = process.env.REKNOCK_TEST_DATABASE;
  // The tests that crash a server start their own.
  const cluster = given ? null : await startCluster({ fsync: "off" });
  project.provide("postgresUrl", given || cluster.url);
  return () => cluster?.destroy();
}
