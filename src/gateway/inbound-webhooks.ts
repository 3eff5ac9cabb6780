import { LRUCache } from "lru-cache";
import { notFound, ReknockError } from "../model/errors.ts";
import type { Receipt } from "../model/event.ts";
import { ownId } from "../model/fields.ts";
import { freeBytes } from "../model/free-bytes.ts";
import { MEGABYTE } from "../model/size.ts";
import { runInSteps } from "../model/steps.ts";
import type { StoredSource } from "../operations/ingest/sources.ts";
import type { Store } from "../operations/store.ts";
import type { Answer } from "../signing/providers/provider.ts";
import type { EventBatcher } from "./event-batcher.ts";
import { checkRequest, UsedNonces, type Verdict } from "./inbound-checks.ts";
import { asPost, contentOf, type InboundRequest, toInboundEvent } from "./inbound-event.ts";
import { CACHE_TTL_MS } from "./keys.ts";
import type { SourceOutcomeCounter } from "./source-outcomes.ts";

export interface Received {
  /** Null if the request was no event, so that nothing was stored. */
  receipt: Receipt | null;
  /** What the provider must be answered. Null if the receipt will do. */
  answer: Answer | null;
}

const MAX_CACHED_SOURCES = 10_000;

/** Handles providers' requests: verifies each one, stores it, and only then answers. */
export class InboundWebhooks {
  readonly #store: Store;
  readonly #batcher: EventBatcher;
  readonly #clock: () => number;
  readonly #outcomes: SourceOutcomeCounter;
  readonly #nonces = new UsedNonces();
  readonly #sources = new LRUCache<string, Promise<StoredSource>>({
    max: MAX_CACHED_SOURCES,
    ttl: CACHE_TTL_MS,
    memoMethod: (id) => this.#read(id),
  });

  constructor(
    store: Store,
    batcher: EventBatcher,
    outcomes: SourceOutcomeCounter,
    clock: () => number = Date.now,
  ) {
    this.#store = store;
    this.#batcher = batcher;
    this.#clock = clock;
    this.#outcomes = outcomes;
  }

  /**
   * `readRequest` is called only if the source exists, so a body sent to an unknown id is not read.
   * The body that it gives may be emptied afterwards.
   */
  async receive(
    sourceId: string,
    readRequest: (tenant: string) => Promise<InboundRequest>,
  ): Promise<Received> {
    const { tenant } = await this.#find(sourceId);
    let request: InboundRequest | undefined;
    try {
      request = await readRequest(tenant);
      // Find the source again: it may have been changed, deleted or erased while the body arrived.
      const { source, verdict } = await this.#check(await this.#find(sourceId), request);
      switch (verdict.kind) {
        case "refused":
          throw verdict.error;
        case "probe":
          return { receipt: null, answer: {} };
        case "handshake":
          // Anyone may send a challenge, so it is no sign that the source's secret is right.
          if (request.headers["webhook-challenge"])
            return { receipt: null, answer: verdict.answer };
          return this.#answerHandshake(sourceId, verdict.answer);
        case "verified":
          return await this.#accept(source, asPost(request));
      }
    } catch (error) {
      if (error instanceof ReknockError) this.#outcomes.refused(sourceId, error.message);
      throw error;
    } finally {
      if (request && request.body.length > MEGABYTE) freeBytes(request.body);
    }
  }

  forget(sourceId: string): void {
    this.#sources.delete(sourceId);
  }

  storeRefusals(): Promise<void> {
    return this.#outcomes.flush();
  }

  close(): Promise<void> {
    return this.#outcomes.close();
  }

  async #check(
    cached: StoredSource,
    request: InboundRequest,
  ): Promise<{ source: StoredSource; verdict: Verdict }> {
    const verdict = await runInSteps(checkRequest(request, cached, this.#clock()));
    if (verdict.kind !== "refused") return { source: cached, verdict };

    // Check again with a fresh copy: another process may just have changed the secret, and GitHub
    // does not retry a refused request. The cache is kept meanwhile, so that good requests do not
    // wait for the lookups that bad ones cause.
    const source = await this.#read(cached.id);
    if (source.updatedAt === cached.updatedAt && source.version === cached.version) {
      return { source, verdict };
    }
    this.forget(cached.id);
    return { source, verdict: await runInSteps(checkRequest(request, source, this.#clock())) };
  }

  async #accept(source: StoredSource, request: InboundRequest): Promise<Received> {
    const content = await runInSteps(contentOf(source, request));
    if (content.kind === "handshake") return this.#answerHandshake(source.id, content.answer);
    if (content.nonce) await runInSteps(this.#nonces.use(source.id, content.nonce, request.body));

    const receipt = await this.#batcher.submitOne(toInboundEvent(source, request, content));
    this.#outcomes.accepted(source.id, { isUnrouted: receipt.deliveries === 0 });
    return { receipt, answer: content.answer ?? null };
  }

  #answerHandshake(sourceId: string, answer: Answer): Received {
    this.#outcomes.accepted(sourceId, { isUnrouted: false });
    return { receipt: null, answer };
  }

  /** A failed lookup is not cached, so a source works as soon as it has been created. */
  async #find(id: string): Promise<StoredSource> {
    try {
      return await this.#sources.memo(id);
    } catch (error) {
      this.forget(id);
      throw error;
    }
  }

  async #read(id: string): Promise<StoredSource> {
    const [source] = ownId.safeParse(id).success ? await this.#store.findSources([id]) : [];
    if (!source) throw notFound("source", id);
    return source;
  }
}
