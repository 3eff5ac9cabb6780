import { randomBytes } from "node:crypto";
import type { z } from "zod";
import { parseDuration } from "../model/duration.ts";
import { invalidField } from "../model/errors.ts";
import type { Page } from "../model/page.ts";
import {
  type PortalLink,
  type PortalLinkInput,
  portalLinkInput,
  portalLinkQuery,
} from "../model/portal-link.ts";
import { PORTAL_TOKEN_PREFIX } from "../model/portal-token.ts";
import { parse, parseId } from "../model/validation.ts";
import { tenantToWrite } from "../operations/access/confinement.ts";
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
    const { principal } = this.#store;
    const { tenant: named = principal.tenant, expiresIn } = parse(portalLinkInput, input);
    if (named === null) throw invalidField(["tenant"], "is required");
    const tenant = tenantToWrite(principal, named);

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

  /** Ends the link whose token is calling. */
  async revokeOwn(): Promise<void> {
    return this.#store.deleteOwnPortalLink();
  }
}
