import { startCluster } from "./postgres-cluster.js";

/** Vitest's global set-up for the tests on PostgreSQL. */
export default async function setUp(project) {
  const given = process.env.REKNOCK_TEST_DATABASE;
  const cluster = given ? null : await startCluster();
  project.provide("postgresUrl", given || cluster.url);
  return () => cluster?.destroy();
}
