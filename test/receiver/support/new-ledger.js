import { onTestFinished } from "vitest";
import { newDatabase } from "../../support/databases.js";
import { LEDGER_TABLES, openLedger } from "./ledger.js";

/** An empty ledger that lasts for one test. */
export async function newLedger() {
  const ledger = connectToLedger(await newDatabase());
  await ledger.execute(LEDGER_TABLES);
  return ledger;
}

/** A connection of its own, as another process would have. */
export function connectToLedger(database) {
  const ledger = openLedger(database);
  onTestFinished(() => ledger.close());

  async function numbers() {
    const entries = await ledger.rows("select number from entries order by number");
    return entries.map(({ number }) => number);
  }
  return { ...ledger, database, numbers };
}

/** The message that books `number` cents to account 1. */
export function payment(number, headers) {
  const body = JSON.stringify({ number, account: 1, cents: number });
  return { id: `msg_${number}`, body, headers };
}
