import { z } from "zod";
import { ignoreNotFound } from "../../../client/errors.ts";
import {
  type EndpointIn,
  endpointIn,
  SVIX_RETRY,
  statusActionFor,
  toDestinationInput,
  toDestinationPatch,
} from "../../../http/svix/shapes/endpoint.ts";
import type { Destination } from "../../../model/destination.ts";
import { quote, wrongState } from "../../../model/errors.ts";
import { findHeaderName } from "../../../model/header-names.ts";
import { parse } from "../../../model/validation.ts";
import { type ImportContext, labelOf } from "./context.ts";
import type { Note, Outcome } from "./report.ts";

const endpointOut = endpointIn.extend({ id: z.string() });

const secretOut = z.object({ key: z.string() });
const headersOut = z.object({
  headers: z.record(z.string(), z.string()),
  sensitive: z.array(z.string()),
});
const transformationOut = z.object({ enabled: z.boolean().nullish() });

export async function copyEndpoints(context: ImportContext, appId: string, tenant: string) {
  const listPath = `/app/${encodeURIComponent(appId)}/endpoint`;
  for await (const page of context.svix.pages(listPath)) {
    for (const item of page) {
      await context.report.record("endpoints", `${labelOf(item)} of ${tenant}`, async (note) => {
        const { id } = parse(endpointOut, item);
        const before = await context.client.destinations.get(id).catch(ignoreNotFound);
        if (before && before.tenant !== tenant) {
          throw wrongState(`Its id is that of a destination of ${quote(before.tenant)} here.`);
        }

        const path = `${listPath}/${encodeURIComponent(id)}`;
        const parts = await readHiddenParts(context, path, before, note);
        const input = parse(endpointIn, { ...Object(item), ...parts });
        return before ? update(context, before, input) : create(context, id, tenant, input);
      });
    }
  }
}

/** The secret and the headers, which an endpoint's own answer leaves out. */
async function readHiddenParts(
  { svix }: ImportContext,
  path: string,
  before: Destination | null,
  note: Note,
) {
  const secret = await svix.find(`${path}/secret`, secretOut);
  const headers = await svix.find(`${path}/headers`, headersOut);
  if (!secret || !headers) throw wrongState("It was deleted in Svix during the import.");
  if (/^wh[ps]k_/.test(secret.key)) {
    throw wrongState("It signs with an asymmetric key, whose private half Svix does not give out.");
  }

  const missing = headers.sensitive.filter((name) => !findHeaderName(before?.headers ?? {}, name));
  for (const name of missing) {
    note(`Svix does not give out the header ${name}. Set it before you switch.`);
  }
  const transformation = await svix.find(`${path}/transformation`, transformationOut);
  if (transformation?.enabled && !before?.transform) {
    note("Its transformation is JavaScript. Write it as a transform before you switch.");
  }
  return { secret: secret.key, headers: headers.headers };
}

async function create(
  { client, isDryRun }: ImportContext,
  id: string,
  tenant: string,
  input: EndpointIn,
): Promise<Outcome> {
  const fields = { ...toDestinationInput(tenant, input), retry: SVIX_RETRY };
  if (!isDryRun) await client.destinations.put(id, fields);
  return "created";
}

/** Secrets are read back masked, so they cannot be compared, and are always set again. */
async function update(
  { client, isDryRun }: ImportContext,
  before: Destination,
  input: EndpointIn,
): Promise<Outcome> {
  if (isDryRun) return "updated";

  await client.destinations.update(before.id, toDestinationPatch(input, before));
  const action = statusActionFor(input, before);
  if (action) await client.destinations[action](before.id);
  return "updated";
}
