import { randomBytes } from "node:crypto";
import type { z } from "zod";
import { parseDuration } from "../model/duration.ts";
import { invalidField, quote } from "../model/errors.ts";
import type { Page } from "../model/page.ts";
import {
  type PortalLink,
  type PortalLinkInput,
  portalLinkInput,
  portalLinkQuery,
} from "../model/portal-link.ts";
import { PORTAL_TOKEN_PREFIX } from "../model/portal-token.ts";
import { parse, parseId } from "../model/validation.ts";
import type { Store } from "../operations/store.ts";
import { hashOf } from "./keys.ts";

const TOKEN = new RegExp(`^${PORTAL_TOKEN_PREFIX}[0-9a-f]{48}$`);

export function isPortalToken(key: string): boolean {
  return TOKEN.test(key);
}

export class PortalLinks {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  /** The token is returned this once. Only its hash is stored. */
  async create(input: PortalLinkInput): Promise<PortalLink & { token: string }> {
    const { tenant, expiresIn } = parse(portalLinkInput, input);
    await this.#assertNoStraySpace(tenant);

    const token = PORTAL_TOKEN_PREFIX + randomBytes(24).toString("hex");
    const link = { hash: hashOf(token), tenant, lifeMs: parseDuration(expiresIn) };
    return { ...(await this.#store.createPortalLink(link)), token };
  }

  /** Lists the links that have not expired. */
  async list(query: z.input<typeof portalLinkQuery> = {}): Promise<Page<PortalLink>> {
    return this.#store.listPortalLinks(parse(portalLinkQuery, query));
  }

  async revoke(id: string): Promise<void> {
    return this.#store.deletePortalLink(parseId(id));
  }

  /** Never cached, so that a revoked token stops working at once. */
  find(token: string): Promise<PortalLink | null> {
    return this.#store.findPortalLink(hashOf(token));
  }

  /** The name is not trimmed, because the link could then open another customer's portal. */
  async #assertNoStraySpace(tenant: string): Promise<void> {
    if (tenant === tenant.trim() || (await this.#store.isTenantInUse(tenant))) return;

    throw invalidField(
      ["tenant"],
      `${quote(tenant)} starts or ends with a space, and has no destination or event. ` +
        "Remove the space",
    );
  }
}
