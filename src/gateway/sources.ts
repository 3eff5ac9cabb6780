import type { z } from "zod";
import { parseDuration } from "../model/duration.ts";
import { notFound, ReknockError } from "../model/errors.ts";
import { type IdempotencyOptions, toRequestKey } from "../model/idempotency.ts";
import { newId } from "../model/ids.ts";
import { rotated } from "../model/keyring.ts";
import { mergePatch } from "../model/merge-patch.ts";
import type { Page } from "../model/page.ts";
import {
  ownSourceId,
  type SourceInput,
  type SourcePatch,
  sourceInput,
  sourcePatch,
  sourceQuery,
  sourceRotationInput,
} from "../model/source.ts";
import { parse, parseId } from "../model/validation.ts";
import { tenantToWrite } from "../operations/access/confinement.ts";
import type { SourceDraft, StoredSource } from "../operations/ingest/sources.ts";
import type { Store } from "../operations/store.ts";
import type { InboundWebhooks } from "./inbound-webhooks.ts";
import { assertNotChanged, requestedId } from "./read-only-fields.ts";
import { checkedSecret, type SourceView, toSourceDraft, toSourceView } from "./source-draft.ts";

export class Sources {
  readonly #store: Store;
  readonly #inboundWebhooks: InboundWebhooks;

  constructor(store: Store, inboundWebhooks: InboundWebhooks) {
    this.#store = store;
    this.#inboundWebhooks = inboundWebhooks;
  }

  /** Takes the input's `id` if it is free, and otherwise generates one. */
  async create(input: SourceInput, options: IdempotencyOptions = {}): Promise<SourceView> {
    const parsed = this.#parse(input);
    const id = parse(ownSourceId, requestedId(parsed) ?? newId("src", Date.now()), {
      subject: "id",
    });
    const draft = toSourceDraft(id, parsed, null);
    const subject = [parsed.id, parsed.name, parsed.provider];
    const scope = { action: "source.create", tenant: draft.tenant, subject } as const;
    const key = toRequestKey(options, scope, parsed);

    let stored = await this.#store.createSource(draft, key);
    while (!stored) {
      stored = await this.#store.createSource({ ...draft, id: newId("src", Date.now()) }, key);
    }
    this.#inboundWebhooks.forget(stored.id);
    return this.#view(stored);
  }

  /** Creates or replaces under the caller's own id, keeping a secret that is left out. */
  async put(id: string, input: SourceInput): Promise<SourceView> {
    return (await this.upsert(id, input)).source;
  }

  /** Like `put`, and says whether it created, which decides the HTTP status. */
  async upsert(id: string, input: SourceInput): Promise<{ source: SourceView; isNew: boolean }> {
    parse(ownSourceId, id, { subject: "The id" });
    const parsed = this.#parse(input);
    const stored = await this.#save(id, (before) => toSourceDraft(id, parsed, before));
    return { source: await this.#view(stored), isNew: stored.version === 1 };
  }

  /** Applies a JSON merge patch. */
  async update(id: string, input: SourcePatch): Promise<SourceView> {
    const patch = parse(sourcePatch, input);
    tenantToWrite(this.#store.principal, patch.tenant);
    const stored = await this.#save(parseId(id), (before) => {
      if (!before) throw notFound("source", id);
      assertNotChanged(patch, "id", id, "Create a new source instead.");
      const provider = patch.provider ?? before.config.provider;
      if (patch.secret === null && provider !== "none") {
        const message = 'secret cannot be removed. To check no signature, set provider to "none".';
        throw new ReknockError("invalid_request", message);
      }

      const isSameProvider = provider === before.config.provider;
      const current = isSameProvider
        ? before.config
        : { ...before.config, hmac: null, token: null };
      const merged = { ...mergePatch(current, patch), verifyToken: patch.verifyToken };
      return toSourceDraft(id, parse(sourceInput, merged), before);
    });
    return this.#view(stored);
  }

  async rotateSecret(id: string, input: z.input<typeof sourceRotationInput>): Promise<SourceView> {
    const { secret: given, overlap } = parse(sourceRotationInput, input);
    const now = await this.#store.currentTime();

    const stored = await this.#save(
      parseId(id),
      (before) => {
        if (!before) throw notFound("source", id);
        const secret = checkedSecret(before.config, given);
        const keyring =
          before.keyring && rotated(before.keyring, secret, parseDuration(overlap), now);
        return { ...before, keyring };
      },
      "source.rotate-secret",
    );
    return this.#view(stored);
  }

  async get(id: string): Promise<SourceView> {
    await this.#inboundWebhooks.storeRefusals();
    const [stored] = await this.#store.findSources([parseId(id)]);
    if (!stored) throw notFound("source", id);
    return this.#view(stored);
  }

  async list(query: z.input<typeof sourceQuery> = {}): Promise<Page<SourceView>> {
    await this.#inboundWebhooks.storeRefusals();
    const { data, nextCursor } = await this.#store.listSources(parse(sourceQuery, query));
    const view = await this.#viewerOf(data);
    return { data: data.map(view), nextCursor };
  }

  /** The source's events are kept, and their deliveries continue. */
  async delete(id: string): Promise<void> {
    await this.#store.deleteSource(parseId(id));
    this.#inboundWebhooks.forget(id);
  }

  #parse(input: SourceInput): z.output<typeof sourceInput> {
    const parsed = parse(sourceInput, input);
    const { principal } = this.#store;
    return principal.tenant === null
      ? parsed
      : { ...parsed, tenant: tenantToWrite(principal, parsed.tenant) };
  }

  async #view(stored: StoredSource): Promise<SourceView> {
    return (await this.#viewerOf([stored]))(stored);
  }

  /** States are read apart from the sources, because verifying a request does not need them. */
  async #viewerOf(sources: StoredSource[]): Promise<(stored: StoredSource) => SourceView> {
    const states = await this.#store.readSourceStates(sources.map(({ id }) => id));
    return (stored) => toSourceView(stored, states.get(stored.id) ?? "unrouted");
  }

  /** Reads, changes and writes, and retries if another writer changed the source in between. */
  async #save(
    id: string,
    draftFrom: (before: StoredSource | null) => SourceDraft,
    action: "source.update" | "source.rotate-secret" = "source.update",
  ): Promise<StoredSource> {
    const [before = null] = await this.#store.findSources([id]);
    const draft = draftFrom(before);
    const saved = before
      ? await this.#store.updateSource(draft, before, action)
      : await this.#store.createSource(draft);
    this.#inboundWebhooks.forget(id);
    if (saved) return saved;

    // The id is taken by a source of another tenant, or of one that is being erased.
    if (!before && (await this.#store.findSources([id])).length === 0) throw notFound("source", id);
    return this.#save(id, draftFrom, action);
  }
}
