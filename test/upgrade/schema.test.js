import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { camelCase } from "../../src/db/column-names.ts";
import { QUEUE_COLUMNS } from "../../src/db/rows/deliveries.ts";
import { connectTo, listColumns, temporaryFolder } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";

const pathOf = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));

async function migratedColumns() {
  const { database } = await startGateway({ role: "api" });
  return listColumns(await connectTo(database));
}

function typeOf({ type, nullable }) {
  const base = { text: "string", blob: "Uint8Array", bytea: "Uint8Array" }[type] ?? "number";
  return nullable ? `${base} | null` : base;
}

/** A program that compiles only if `Tables` has exactly these tables, columns and types. */
function typeAssertions(columns) {
  const tables = [...new Set(columns.map(({ table }) => table))].map((table) => {
    const own = columns.filter((column) => column.table === table);
    const fields = own.map((column) => `${camelCase(column.name)}: ${typeOf(column)}`);
    return `${camelCase(table)}: { ${fields.join("; ")} };`;
  });

  return `
    import type { Tables } from ${JSON.stringify(pathOf("src/db/tables.js"))};

    type Base<Type> = Type extends { __select__: infer Value } ? Base<Value>
      : Type extends string ? string : Type extends number ? number : Type;
    type Typed = { [T in keyof Tables]: { [C in keyof Tables[T]]-?: Base<Tables[T][C]> } };
    type Migrated = { ${tables.join("\n")} };

    export const toTyped = (migrated: Migrated): Typed => migrated;
    export const toMigrated = (typed: Typed): Migrated => typed;`;
}

test("the typed tables have the names, types and nullability of the migrated schema", async () => {
  const folder = temporaryFolder();
  const config = {
    extends: pathOf("tsconfig.json"),
    compilerOptions: { noEmit: true, rootDir: "/", typeRoots: [pathOf("node_modules/@types")] },
    include: ["schema.mts"],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  writeFileSync(join(folder, "schema.mts"), typeAssertions(await migratedColumns()));

  const tsc = pathOf("node_modules/.bin/tsc");
  const { status, stdout } = spawnSync(tsc, ["--project", folder], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});

test("prepared statements name every column of the queue", async () => {
  const columns = (await migratedColumns()).filter(({ table }) => table === "delivery_queue");

  // `leased_by` is only ever compared in SQL.
  expect([...QUEUE_COLUMNS.match(/\w+/g), "leased_by"].sort()).toEqual(
    columns.map(({ name }) => name).sort(),
  );
});
