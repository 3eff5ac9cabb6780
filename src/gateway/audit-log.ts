import { type AuditEntry, type AuditQuery, auditQuery } from "../model/audit.ts";
import type { Page } from "../model/page.ts";
import { parse } from "../model/validation.ts";
import type { Store } from "../operations/store.ts";

export class AuditLog {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** Every change that a caller made, and every reading of a secret, newest first. */
  async list(query: AuditQuery = {}): Promise<Page<AuditEntry>> {
    return this.#store.listAuditEntries(parse(auditQuery, query));
  }
}
