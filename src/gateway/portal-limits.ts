import { quote, ReknockError } from "../model/errors.ts";
import { MASK } from "../model/mask.ts";
import { type Credentials, unmask } from "./masking.ts";

// What a portal token may set on a destination. What it may see is `store/visibility.ts`.

const OPERATOR_FIELDS = ["sources", "timeout", "retry", "breaker", "limits"] as const;

type Given = { [Field in (typeof OPERATOR_FIELDS)[number] | "tenant"]?: unknown };

export function assertPortalMaySet(given: Given, tenant: string): void {
  const field = OPERATOR_FIELDS.find((name) => given[name] !== undefined);
  if (field) {
    throw new ReknockError("forbidden", `Only the operator can set ${field}. Leave it out.`);
  }
  if ((given.tenant ?? tenant) !== tenant) {
    throw new ReknockError("forbidden", `This token is for ${quote(tenant)}. Leave out tenant.`);
  }
}

/** No stored credential follows a URL to another origin, where the tenant could read it. */
export function unmaskForPortal({ url, headers }: Credentials, stored: Credentials): Credentials {
  if (new URL(url).origin === new URL(stored.url).origin) return unmask({ url, headers }, stored);

  const fresh = Object.entries(headers).filter(([, value]) => value !== MASK);
  return unmask({ url, headers: Object.fromEntries(fresh) }, undefined);
}
