import { hash } from "node:crypto";
import type { Connection } from "../postgres/connection.ts";
import { type Column, identifier, type Row, type Table } from "./table.ts";

// A table's checksum is the sum of its rows' hashes, so the order of the rows does not matter. This
// process works it out from what it reads, and PostgreSQL from what it has stored.

/** 60 bits, which PostgreSQL's `bigint` holds with no sign. */
const HASH_DIGITS = 15;

export function hashRow(row: Row): bigint {
  const digest = hash("sha256", row.map(spellValue).join(","));
  return BigInt(`0x${digest.slice(0, HASH_DIGITS)}`);
}

export async function readChecksum(
  target: Connection,
  { name, columns }: Table,
): Promise<{ rows: number; checksum: bigint }> {
  const row = `concat_ws(',', ${columns.map(spellColumn)})`;
  const digest = `encode(sha256(convert_to(${row}, 'UTF8')), 'hex')`;
  const rowHash = `('x' || left(${digest}, ${HASH_DIGITS}))::bit(${4 * HASH_DIGITS})::bigint`;
  const { rows } = await target.query(`
    select count(*), coalesce(sum(${rowHash}), 0)::text as sum from ${identifier(name)}`);
  return { rows: rows[0].count, checksum: BigInt(rows[0].sum) };
}

function spellValue(value: Row[number]): string {
  if (value === null) return "null";
  if (typeof value === "string") return `'${value}`;
  if (typeof value !== "number") return hash("sha256", value);

  const bits = Buffer.alloc(8);
  bits.writeDoubleBE(value);
  return bits.toString("hex");
}

/** The same text as `spellValue` gives, in SQL. */
function spellColumn({ name, type }: Column): string {
  const column = identifier(name);
  const spellings: Record<string, string> = {
    bytea: `encode(sha256(${column}), 'hex')`,
    "double precision": `encode(float8send(${column}), 'hex')`,
  };
  return `coalesce(${spellings[type] ?? `'''' || ${column}::text`}, 'null')`;
}
