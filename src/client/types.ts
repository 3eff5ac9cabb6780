// Every type that the client's methods take or return.
import type { z } from "zod";
import type { jobQuery } from "../model/job.ts";
import type { portalLinkQuery } from "../model/portal-link.ts";
import type { sourceQuery, sourceRotationInput } from "../model/source.ts";

export type { BatchEvent } from "../model/event.ts";
export type { Job, JobInput } from "../model/job.ts";
export type { CreatedPortalLink, PortalLink, PortalLinkInput } from "../model/portal-link.ts";
export type { Caller } from "../model/principal.ts";
export type * from "../model/public-types.ts";
export type { Source, SourceInput, SourcePatch } from "../model/source.ts";

export type JobQuery = z.input<typeof jobQuery>;
export type PortalLinkQuery = z.input<typeof portalLinkQuery>;
export type SourceQuery = z.input<typeof sourceQuery>;
export type SourceRotationInput = z.input<typeof sourceRotationInput>;
