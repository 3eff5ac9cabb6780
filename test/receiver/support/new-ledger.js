import { onTestFinished } from "vitest";
import { newDatabase } from "../../support/databases.js";
import { LEDGER_TABLES, openLedger } from "./ledger.js";

/** An empty ledger that lasts for one test. */
export async function newLedger() {
  const ledger = connectToLedger(await newDatabase());
  await ledger.execute(LEDGER_TABLES);
  return ledger;
}

/** Opens a separate connection to a ledger, as another process would. */
export function connectToLedger(database) {
  const ledger = openLedger(database);
  onTestFinished(() => ledger.close());

  async function numbers() {
    const entries = await ledger.rows("select number from entries order by number");
    return entries.map(({ number }) => number);
  }
  return { ...ledger, database, numbers };
}

/** A webhook message that pays `number` cents into account 1. */
export function payment(number, headers) {
  const body = JSON.stringify({ number, account: 1, cents: number });
  return { id: `msg_${number}`, body, headers };
}
