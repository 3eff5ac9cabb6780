import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findPostgres, startCluster } from "../../test/support/postgres-cluster.js";

export const ENGINES = ["sqlite", "postgres"];

/** An empty database with default durability, as `--database` would name it. */
export async function newDatabase(scope, engine) {
  if (engine === "sqlite") {
    const folder = mkdtempSync(join(tmpdir(), "reknock-bench-"));
    scope.defer(() => rmSync(folder, { recursive: true, force: true }));
    return join(folder, "reknock.db");
  }

  if (!findPostgres()) {
    throw new Error("Install the PostgreSQL server, so that pg_config --bindir finds it");
  }
  const cluster = await startCluster();
  scope.defer(() => cluster.destroy());
  return cluster.url;
}
