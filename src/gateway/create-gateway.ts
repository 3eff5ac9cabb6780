import { ReknockError } from "../model/errors.ts";
import { type CreatedPortalLink, type PortalLinkInput, portalUrl } from "../model/portal-link.ts";
import { startRuntime } from "./gateway.ts";
import { inboundFetchHandler } from "./inbound-fetch.ts";
import { configure, type GatewayOptions } from "./options.ts";
import { Outbox } from "./outbox.ts";
import type { PortalLinks } from "./portal-links.ts";
import type { Sources } from "./sources.ts";
import { type AllUseCases, portalPartOf, type UseCases } from "./use-cases.ts";

export interface Gateway
  extends UseCases,
    Pick<AllUseCases, "tenants" | "keys" | "auditLog" | "jobs"> {
  sources: Omit<Sources, "upsert">;
  portalLinks: Pick<PortalLinks, "list" | "revoke"> & {
    create(input: PortalLinkInput): Promise<CreatedPortalLink>;
  };
  outbox: Outbox;
  /** Verifies and stores a provider's request to a source, and returns the answer to give it. */
  receive(sourceId: string, request: Request): Promise<Response>;
  /** The use cases of a portal, which see and change only what the tenant's would. */
  confinedTo(tenant: string): UseCases;
  /**
   * Stores the events already submitted, lets requests in flight finish, and closes the database.
   */
  close(): Promise<void>;
}

/** Opens the database and starts delivering, inside this process. */
export async function createGateway(options: GatewayOptions = {}): Promise<Gateway> {
  const configuration = configure(options);
  const runtime = await startRuntime(configuration);
  const { tenants, keys, auditLog, jobs, sources, confinedTo, close } = runtime;
  return {
    ...portalPartOf(runtime),
    tenants,
    keys,
    auditLog,
    jobs,
    sources,
    portalLinks: withUrls(runtime.portalLinks, configuration.publicUrl),
    outbox: new Outbox(configuration),
    receive: inboundFetchHandler(runtime.inboundWebhooks, configuration.maxPayload),
    confinedTo,
    close,
  };
}

function withUrls(links: PortalLinks, publicUrl: string | undefined): Gateway["portalLinks"] {
  return {
    list: (query) => links.list(query),
    revoke: (id) => links.revoke(id),
    async create(input) {
      if (publicUrl === undefined) {
        throw new ReknockError(
          "invalid_configuration",
          "A portal link needs the option publicUrl: the address of a `reknock serve` on this database.",
        );
      }
      const link = await links.create(input);
      return { ...link, url: portalUrl(publicUrl, link.token) };
    },
  };
}
