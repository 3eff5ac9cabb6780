import { readMetadata, takeNamedLock, writeMetadata } from "../../db/metadata.ts";
import type { Transaction } from "../../db/transaction.ts";
import { asClause } from "../../model/sentences.ts";
import { DEFAULT_TENANT } from "../../model/topics.ts";
import { sendSystemEvents } from "./system-events.ts";

/** The rows that were set aside since the last alert. Stored as JSON. */
interface OutboxAlertState {
  count: number;
  last: { id: number; problem: string } | null;
  quietUntil: number;
}

/** After an alert, further rows are combined for this long. */
const QUIET_MS = 60_000;

/** Call this in the transaction that sets the rows aside, so that a crash cannot lose the alert. */
export async function noteSetAside(
  tx: Transaction,
  rows: { id: number; problem: string }[],
): Promise<void> {
  const last = rows.at(-1);
  if (!last) return;

  await takeNamedLock(tx, "outbox-alert");
  const state = await readState(tx);
  await writeState(tx, { ...state, count: state.count + rows.length, last });
}

export async function isOutboxAlertDue(tx: Transaction): Promise<boolean> {
  const { last, quietUntil } = await readState(tx);
  return last !== null && quietUntil <= tx.now;
}

export async function raiseOutboxAlert(tx: Transaction): Promise<void> {
  await takeNamedLock(tx, "outbox-alert");
  const { count, last, quietUntil } = await readState(tx);
  if (last === null || quietUntil > tx.now) return;

  const what =
    count === 1
      ? `Outbox row ${last.id} was set aside and not sent`
      : `${count.toLocaleString("en")} outbox rows were set aside and not sent, the last being row ${last.id}`;
  await writeState(tx, { count: 0, last: null, quietUntil: tx.now + QUIET_MS });
  await sendSystemEvents(tx, [
    {
      type: "outbox.set-aside",
      tenant: DEFAULT_TENANT,
      summary: `${what}: ${asClause(last.problem)}.`,
      data: { count, lastId: last.id, lastProblem: last.problem },
    },
  ]);
}

async function readState(tx: Transaction): Promise<OutboxAlertState> {
  const json = await readMetadata(tx, "outbox-alert");
  return json ? JSON.parse(json) : { count: 0, last: null, quietUntil: 0 };
}

function writeState(tx: Transaction, state: OutboxAlertState): Promise<void> {
  return writeMetadata(tx, "outbox-alert", JSON.stringify(state));
}
