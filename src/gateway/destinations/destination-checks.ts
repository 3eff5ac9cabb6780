import { loadExpressions } from "../../expressions/load.ts";
import { invalidField, quote } from "../../model/errors.ts";
import { isInbound } from "../../model/source.ts";
import type { DestinationDraft } from "../../operations/destinations/destinations.ts";
import type { Store } from "../../operations/store.ts";

/** The checks of a destination that need the database, or the expression language. */
export async function assertSavable(
  store: Store,
  draft: DestinationDraft,
  before: DestinationDraft | null,
): Promise<void> {
  await assertValidExpression("filter", draft.config.filter);
  await assertValidExpression("transform", draft.target.transform?.body);
  await assertOwnSources(store, draft, before);
}

async function assertValidExpression(use: "filter" | "transform", source: string | undefined) {
  const problem = source && (await loadExpressions()).problemOf(source, use);
  if (problem) throw invalidField(use === "filter" ? [use] : [use, "body"], problem);
}

/**
 * Checks that newly added sources belong to the tenant. Sources that were already listed are not
 * checked, because they may have been deleted since.
 */
async function assertOwnSources(
  store: Store,
  { tenant, config }: DestinationDraft,
  before: DestinationDraft | null,
): Promise<void> {
  const added = config.sources?.filter(
    (id) => isInbound(id) && !before?.config.sources?.includes(id),
  );
  if (!added?.length) return;

  const sources = await store.findSources(added);
  const unknown = added.find(
    (id) => !sources.some((one) => one.id === id && one.tenant === tenant),
  );
  if (unknown === undefined) return;

  const message = `names ${quote(unknown)}, which is not a source of the tenant ${quote(tenant)}`;
  const remedy = 'Use "api", "system", "system:tenant", or the id of one of its sources.';
  throw invalidField(["sources"], message, `sources ${message}. ${remedy}`);
}
