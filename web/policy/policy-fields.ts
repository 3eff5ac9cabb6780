import { isSeveralDurations } from "../../src/model/duration.ts";
import { PRESET_NAMES } from "../../src/model/presets.ts";
import { NEVER, UNLIMITED } from "../../src/model/settings.ts";
import { JITTERS } from "../../src/policy/rules.ts";
import { splitList } from "../ui/format.ts";

export interface PolicyField {
  /** The field's path in a destination, such as `retry.base`. */
  path: string;
  label: string;
  hint?: string;
  choices?: readonly string[];
  /** The word that is typed and shown for "no limit", or for an empty list. */
  word?: string;
  /** For a list: the typed items. */
  split?: (text: string) => string[];
  /** Converts the typed text, or each item of a list, to its value. Default: the text itself. */
  parse?: (text: string) => unknown;
  /** Says what is wrong with an item that the API would take, but that is surely a slip. */
  check?: (item: string) => string | false;
}

/** Anything but plain digits is left as text, which is then refused as not being a number. */
const toNumber = (text: string) => (/^-?(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : text);

export const LIMIT_FIELDS: PolicyField[] = [
  {
    path: "limits.perSecond",
    label: "Rate limit",
    hint: `Requests a second, or ${UNLIMITED}`,
    word: UNLIMITED,
    parse: toNumber,
  },
  { path: "limits.concurrency", label: "Requests at once", parse: toNumber },
  { path: "timeout", label: "Timeout" },
];

export const RETRY_FIELDS: PolicyField[] = [
  { path: "retry.preset", label: "Preset", choices: PRESET_NAMES },
  { path: "retry.jitter", label: "Jitter", choices: JITTERS },
  { path: "retry.base", label: "First wait" },
  { path: "retry.factor", label: "Factor", parse: toNumber },
  { path: "retry.cap", label: "Longest wait" },
  { path: "retry.jitterRatio", label: "Jitter ratio", parse: toNumber },
  { path: "retry.maxAttempts", label: "Most attempts", parse: toNumber },
  { path: "retry.maxAge", label: "Give up after", hint: `Such as 3d, or ${NEVER}`, word: NEVER },
  {
    path: "retry.schedule",
    label: "Fixed waits",
    hint: "Such as 5s, 1m 30s, 1h",
    // A space does not separate waits, because one wait may be written "1m 30s".
    split: (text) => text.split(",").flatMap((wait) => wait.trim() || []),
    check: (wait) => isSeveralDurations(wait) && "is several waits. Put commas between them",
  },
  {
    path: "retry.alsoRetry",
    label: "Also retry",
    hint: "Such as 401, 404, or 4xx for all",
    word: "none",
    split: (text) => (text === "none" ? [] : splitList(text.toLowerCase())),
    parse: toNumber,
    check: (status) => !/^(\d+|4xx)$/.test(status) && "must be a status such as 404, or 4xx",
  },
];

export const BREAKER_FIELDS: PolicyField[] = [
  { path: "breaker.failures", label: "Failures that open it", parse: toNumber },
  { path: "breaker.probes", label: "Probes that close it", parse: toNumber },
  { path: "breaker.cooldown", label: "First cooldown" },
  { path: "breaker.maxCooldown", label: "Longest cooldown" },
  {
    path: "breaker.disableAfter",
    label: "Disable after",
    hint: `Such as 5d, or ${NEVER}`,
    word: NEVER,
  },
];

export const POLICY_FIELDS = [...LIMIT_FIELDS, ...RETRY_FIELDS, ...BREAKER_FIELDS];

/** A field's value in `settings`, as it is typed. Empty if they do not set it. */
export function textOf({ path, word = "" }: PolicyField, settings: object): string {
  const value = path.split(".").reduce<unknown>((part, name) => Object(part)[name], settings);
  if (value === undefined) return "";
  return [value ?? []].flat().join(", ") || word;
}
