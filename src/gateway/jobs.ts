import type { z } from "zod";
import { type IdempotencyOptions, toRequestKey } from "../model/idempotency.ts";
import { type Job, type JobInput, jobInput, jobQuery } from "../model/job.ts";
import type { Page } from "../model/page.ts";
import { parse, parseId } from "../model/validation.ts";
import { assertOwnFilter } from "../operations/access/confinement.ts";
import type { Store } from "../operations/store.ts";

/** Purges and bulk cancels that run in the background, so that no connection has to stay open. */
export class Jobs {
  readonly #store: Store;
  readonly #onCreated: () => void;

  constructor(store: Store, onCreated: () => void) {
    this.#store = store;
    this.#onCreated = onCreated;
  }

  async create(input: JobInput, options: IdempotencyOptions = {}): Promise<Job> {
    const request = parse(jobInput, input);
    const { principal } = this.#store;
    assertOwnFilter(principal, request.filter);
    const requestKey = toRequestKey(options, { action: "job", tenant: principal.tenant }, request);
    const job = await this.#store.createJob(request, requestKey);
    this.#onCreated();
    return job;
  }

  async get(id: string): Promise<Job> {
    return this.#store.getJob(parseId(id));
  }

  async list(query: z.input<typeof jobQuery> = {}): Promise<Page<Job>> {
    return this.#store.listJobs(parse(jobQuery, query));
  }

  /** Stops a job. What it has erased or cancelled stays so. */
  async cancel(id: string): Promise<Job> {
    return this.#store.cancelJob(parseId(id));
  }
}
