import { effectiveSettings, toRules } from "../../src/model/effective-settings.ts";

export function retryRules(retry = {}) {
  return toRules(effectiveSettings({ retry })).retry;
}
