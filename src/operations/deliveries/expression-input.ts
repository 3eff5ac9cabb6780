import { unpackPayload } from "../../db/stored-payload.ts";
import type { Transaction } from "../../db/transaction.ts";
import { notFound } from "../../model/errors.ts";
import type { ExpressionInput } from "../../model/expression.ts";
import { visible } from "../access/confinement.ts";

/** A stored event, as a filter or a transform reads it. */
export async function readExpressionInput(tx: Transaction, id: string): Promise<ExpressionInput> {
  const row = await tx.db
    .selectFrom("events")
    .select(["id", "type", "tenant", "source", "createdAt"])
    .select(["contentEncoding", "size", "payload", "headers"])
    .where("id", "=", id)
    .where(visible(tx, "events"))
    .executeTakeFirst();
  if (!row) throw notFound("event", id);

  const headers = row.headers ? tx.cipher.decrypt<Record<string, string>>(row.headers) : undefined;
  return { ...row, payload: unpackPayload(row), headers };
}
