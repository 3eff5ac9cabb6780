import { effectiveSettings } from "./effective-settings.ts";
import type { Settings } from "./settings.ts";

// An answer shows every retry field, whether it was set or came from the preset. Sent back with
// another preset, those values would override the new preset, and it would have no effect.

type Retry = NonNullable<Settings["retry"]>;

const NEVER_EMPTY = ["base", "factor", "cap", "jitter", "jitterRatio", "maxAttempts"];

/** Some clients leave these out when they are null or an empty list. */
const MAYBE_EMPTY = ["preset", "schedule", "maxAge", "alsoRetry"];

/** A destination's own retry fields, and the edited answer that they came from, if any. */
export interface OwnRetry {
  retry?: Retry;
  /** Lets a repeat of that request have the same effect, though its preset is then in force. */
  presetEdit?: string;
}

/** Whether a request's `retry` was read from an answer, as opposed to written out by its sender. */
export function isRetrySentBack(request: { retry?: object | null; updatedAt?: unknown }): boolean {
  const valueAt = (name: string) => Reflect.get(request.retry ?? {}, name);
  if (NEVER_EMPTY.some((name) => (valueAt(name) ?? null) === null)) return false;
  return (
    request.updatedAt !== undefined || MAYBE_EMPTY.every((name) => valueAt(name) !== undefined)
  );
}

/**
 * The retry fields to store. `before` is what they were read from, if they were sent back. When the
 * preset was changed, they are the new preset and whatever else was changed. Otherwise they are the
 * fields as given.
 */
export function ownRetryOf(
  given: { retry?: Retry; updatedAt?: unknown },
  before: OwnRetry | undefined,
  defaults: Settings,
): OwnRetry {
  const { retry } = given;
  if (!retry || !before) return { retry };

  const presetEdit = JSON.stringify([retry, given.updatedAt]);
  if (presetEdit === before.presetEdit) return { retry: before.retry, presetEdit };

  const shown = effectiveSettings({ retry: before.retry }, defaults).retry;
  const { preset = null } = retry;
  if (preset === shown.preset) return { retry };

  // An older answer that is being restored is nearer to its own preset than to what is in force.
  const edited = differences(retry, shown);
  const overrides = differences(retry, effectiveSettings({ retry: { preset } }, defaults).retry);
  if (overrides.length <= edited.length) return { retry };

  return { retry: { preset, ...Object.fromEntries(edited) }, presetEdit };
}

/** The fields of `retry`, other than the preset, whose values are not those of `other`. */
function differences(retry: Retry, other: Retry): [string, unknown][] {
  return Object.entries(retry).filter(
    ([name, value]) =>
      name !== "preset" &&
      value !== undefined &&
      JSON.stringify(value) !== JSON.stringify(Reflect.get(other, name)),
  );
}
