import { z } from "zod";
import {
  type Destination,
  type DestinationPatch,
  typePattern,
} from "../../../model/destination.ts";
import { channels, line, text } from "../../../model/fields.ts";
import { mergePatchBetween } from "../../../model/merge-patch.ts";
import { EVERY_4XX } from "../../../model/settings.ts";
import { headers, secret, url } from "../../../model/target-fields.ts";
import { assertUid, rateLimit, uid } from "./fields.ts";
import { extrasOf, textEntriesOf, textMetadata, toMetadata } from "./metadata.ts";
import { changedFields } from "./patches.ts";

/** What a receiver that was written for Svix expects: its headers, and a retry after any error. */
export const SVIX_SIGNING = { preset: "svix" } as const;
export const SVIX_RETRY = { alsoRetry: [EVERY_4XX] } satisfies Partial<Destination["retry"]>;

const version = z.int().min(1);
const extras = z.object({ version: version.optional() });

/** Svix's prefix and padding are optional. */
export const endpointSecret = z
  .string()
  .transform((given) => given.replace(/^whsec_|=+$/g, ""))
  .transform((base64) => `whsec_${base64.padEnd(Math.ceil(base64.length / 4) * 4, "=")}`)
  .pipe(secret);

const typeNames = z.array(typePattern).min(1, "must not be empty. For all, give null").nullish();

/** `eventTypes` and `throttleRate` are the newer SDKs' names for `filterTypes` and `rateLimit`. */
export const endpointIn = z.object({
  url,
  uid: uid.nullish(),
  description: text(1000).nullish(),
  disabled: z.boolean().nullish(),
  filterTypes: typeNames,
  eventTypes: typeNames,
  channels: channels.min(1, "must not be empty. For all, give null").nullish(),
  metadata: textMetadata.nullish(),
  rateLimit: rateLimit.nullish(),
  throttleRate: rateLimit.nullish(),
  version: version.nullish(),
  secret: endpointSecret.nullish(),
  headers: headers.nullish(),
});

/** A destination's alias is read as its `uid`, and can be written back even if Svix would refuse it. */
export const endpointUpdate = endpointIn.extend({ uid: line(200).nullish() });

export const endpointPatch = endpointUpdate.partial();

export type EndpointIn = z.output<typeof endpointIn>;

export function toEndpoint(destination: Destination) {
  const { id, alias, url, description, eventTypes, channels, metadata, limits } = destination;
  const filterTypes = eventTypes.includes("*") ? null : eventTypes;
  const rate = limits.perSecond === null ? null : Math.ceil(limits.perSecond);
  return {
    id,
    uid: alias,
    url,
    description,
    disabled: destination.status === "disabled",
    filterTypes,
    eventTypes: filterTypes,
    channels: channels?.length ? channels : null,
    metadata: textEntriesOf(metadata),
    rateLimit: rate,
    throttleRate: rate,
    version: extrasOf(metadata, extras).version ?? 1,
    createdAt: destination.createdAt,
    updatedAt: destination.updatedAt,
  };
}

/** The input that creates an endpoint's destination, apart from `SVIX_RETRY`. */
export function toDestinationInput(tenant: string, input: EndpointIn) {
  const { alias, eventTypes, channels, ...fields } = fieldsOf(input, {});
  const perSecond = rateOf(input);
  return {
    ...fields,
    tenant,
    alias: alias ?? undefined,
    eventTypes: eventTypes ?? undefined,
    channels: channels ?? undefined,
    limits: perSecond === null ? undefined : { perSecond },
    signing: SVIX_SIGNING,
    status: input.disabled ? "disabled" : "active",
  };
}

/** The merge patch that makes a destination this endpoint. It leaves alone what Svix lacks. */
export function toDestinationPatch(input: EndpointIn, before: Destination): DestinationPatch {
  const current = toEndpoint(before);
  if (input.uid !== current.uid) assertUid(input.uid);

  const fields = fieldsOf(input, before.metadata);
  const perSecond = rateOf(input);
  return {
    ...changedFields(fieldsOf(current, before.metadata), fields),
    metadata: mergePatchBetween(before.metadata, fields.metadata),
    limits: perSecond === current.rateLimit ? undefined : { perSecond },
  };
}

/** What gives a destination the endpoint's `disabled`. A pause is not Svix's, and is left alone. */
export function statusActionFor({ disabled }: EndpointIn, { status }: Destination) {
  if (Boolean(disabled) === (status === "disabled")) return null;
  return disabled ? "disable" : "resume";
}

function fieldsOf(input: EndpointIn, metadataBefore: Destination["metadata"]) {
  return {
    url: input.url,
    alias: input.uid ?? null,
    description: input.description ?? "",
    eventTypes: input.eventTypes ?? input.filterTypes ?? null,
    channels: input.channels ?? null,
    metadata: toMetadata(metadataBefore, input.metadata ?? {}, {
      version: input.version === 1 ? null : input.version,
    }),
    secret: input.secret ?? undefined,
    headers: input.headers ?? undefined,
  };
}

function rateOf(input: EndpointIn): number | null {
  return input.throttleRate ?? input.rateLimit ?? null;
}
