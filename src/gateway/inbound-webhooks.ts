import { LRUCache } from "lru-cache";
import { parseDuration } from "../model/duration.ts";
import { notFound, ReknockError } from "../model/errors.ts";
import type { Receipt } from "../model/event.ts";
import { ownId } from "../model/fields.ts";
import { freeBytes } from "../model/free-bytes.ts";
import { secretsAt } from "../model/keyring.ts";
import { MEGABYTE } from "../model/size.ts";
import { DEFAULT_HMAC } from "../model/source.ts";
import { runInSteps, type Steps } from "../model/steps.ts";
import type { StoredSource } from "../operations/ingest/sources.ts";
import type { Store } from "../operations/store.ts";
import type { SourceSettings } from "../signing/providers/provider.ts";
import { PROVIDERS } from "../signing/providers/providers.ts";
import type { EventBatcher } from "./event-batcher.ts";
import { fieldsOf, type InboundRequest, toInboundEvent } from "./inbound-event.ts";
import { CACHE_TTL_MS } from "./keys.ts";
import type { SourceOutcomeCounter } from "./source-outcomes.ts";

export type Received =
  | { kind: "event"; receipt: Receipt; wantsEmptyAnswer: boolean }
  | { kind: "handshake"; answer: string };

const MAX_CACHED_SOURCES = 10_000;

/** Handles providers' requests: verifies each one, stores it, and only then answers. */
export class InboundWebhooks {
  readonly #store: Store;
  readonly #batcher: EventBatcher;
  readonly #clock: () => number;
  readonly #outcomes: SourceOutcomeCounter;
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
      const source = await this.#verify(await this.#find(sourceId), request);

      const provider = PROVIDERS[source.config.provider];
      const fields = await runInSteps(fieldsOf(request, provider));
      const content = provider.read(request, fields, settingsOf(source));
      if (content.kind === "handshake") {
        this.#outcomes.accepted(sourceId, { isUnrouted: false });
        return content;
      }
      const receipt = await this.#batcher.submitOne(toInboundEvent(source, request, content));
      this.#outcomes.accepted(sourceId, { isUnrouted: receipt.deliveries === 0 });
      return { kind: "event", receipt, wantsEmptyAnswer: content.wantsEmptyAnswer ?? false };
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

  async #verify(cached: StoredSource, request: InboundRequest): Promise<StoredSource> {
    let problem = await runInSteps(problemWith(request, cached, this.#clock()));
    if (problem === null) return cached;

    // Check again with a fresh copy: another process may just have changed the secret, and GitHub
    // does not retry a refused request. The cache is kept meanwhile, so that good requests do not
    // wait for the lookups that bad ones cause.
    const fresh = await this.#read(cached.id);
    if (fresh.updatedAt !== cached.updatedAt || fresh.version !== cached.version) {
      this.forget(cached.id);
      problem = await runInSteps(problemWith(request, fresh, this.#clock()));
    }
    if (problem === null) return fresh;
    throw new ReknockError("unauthorized", `The request could not be verified: ${problem}.`);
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

function* problemWith(
  request: InboundRequest,
  source: StoredSource,
  now: number,
): Steps<string | null> {
  const { verify } = PROVIDERS[source.config.provider];
  if (!verify) return null;

  const problems: string[] = [];
  for (const secret of source.keyring ? secretsAt(source.keyring, now) : []) {
    const check = yield* verify(request, secret, now, settingsOf(source));
    if (check.ok) return null;
    problems.push(check.problem);
  }
  return problems[0] ?? "it has no secret";
}

function settingsOf({ config }: StoredSource): SourceSettings {
  const toleranceSeconds = parseDuration(config.tolerance) / 1000;
  return { toleranceSeconds, hmac: config.hmac ?? DEFAULT_HMAC };
}
