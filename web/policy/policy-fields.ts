import { PRESET_NAMES } from "../../src/model/presets.ts";
import { JITTERS } from "../../src/policy/rules.ts";
import { splitList } from "../ui/format.ts";

export interface PolicyField {
  /** The field's path in a destination, such as `retry.base`. */
  path: string;
  label: string;
  hint?: string;
  choices?: readonly string[];
  /** Converts the typed text to the field's value. Default: the text itself. */
  parse?: (text: string) => unknown;
}

const statuses = (text: string) => splitList(text).map(Number);

export const RETRY_FIELDS: PolicyField[] = [
  { path: "retry.preset", label: "Preset", choices: ["", ...PRESET_NAMES] },
  { path: "retry.jitter", label: "Jitter", choices: JITTERS },
  { path: "retry.base", label: "First wait" },
  { path: "retry.factor", label: "Factor", parse: Number },
  { path: "retry.cap", label: "Longest wait" },
  { path: "retry.jitterRatio", label: "Jitter ratio", parse: Number },
  { path: "retry.maxAttempts", label: "Most attempts", parse: Number },
  { path: "retry.maxAge", label: "Give up after" },
  { path: "retry.schedule", label: "Fixed waits", hint: "Such as 5s, 5m, 1h", parse: splitList },
  { path: "retry.alsoRetry", label: "Also retry", hint: "Such as 401, 404", parse: statuses },
];

export const BREAKER_FIELDS: PolicyField[] = [
  { path: "breaker.failures", label: "Failures that open it", parse: Number },
  { path: "breaker.probes", label: "Probes that close it", parse: Number },
  { path: "breaker.cooldown", label: "First cooldown" },
  { path: "breaker.maxCooldown", label: "Longest cooldown" },
  { path: "breaker.disableAfter", label: "Disable after" },
];

export const LIMIT_FIELDS: PolicyField[] = [
  { path: "timeout", label: "Timeout" },
  { path: "limits.concurrency", label: "Requests at once", parse: Number },
  { path: "limits.perSecond", label: "Requests a second", parse: Number },
];

export const POLICY_FIELDS = [...RETRY_FIELDS, ...BREAKER_FIELDS, ...LIMIT_FIELDS];

/** The value at a path, as a field shows it. */
export function textAt(settings: object, path: string): string {
  const value = path.split(".").reduce<unknown>((part, name) => Object(part)[name], settings);
  return [value ?? []].flat().join(", ");
}
