import type { AllUseCases } from "../../gateway/use-cases.ts";
import { invalidField, quote } from "../../model/errors.ts";
import type { IdempotencyOptions } from "../../model/idempotency.ts";
import type { TenantProfile } from "../../model/tenant.ts";
import { parse } from "../../model/validation.ts";
import { findOrCreate, findTenant } from "./lookups.ts";
import {
  type ApplicationIn,
  namesOf,
  newApplicationId,
  toTenantFields,
} from "./shapes/application.ts";
import { uid } from "./shapes/fields.ts";

export function createApplication(
  gateway: AllUseCases,
  input: ApplicationIn,
  options: IdempotencyOptions = {},
): Promise<TenantProfile> {
  const names = namesOf(newApplicationId(), input.uid);
  return gateway.createTenant(names.name, toTenantFields(input, names), options, input);
}

export function getOrCreateApplication(
  gateway: AllUseCases,
  input: ApplicationIn,
  options?: IdempotencyOptions,
): Promise<{ found: TenantProfile; isNew: boolean }> {
  return findOrCreate(
    async () => (input.uid ? gateway.listings.findTenant(input.uid) : null),
    () => createApplication(gateway, input, options),
  );
}

/** The tenant of a request that may bring its application along, to be created if it is missing. */
export async function findOrCreateTenant(
  gateway: AllUseCases,
  app: string,
  application: ApplicationIn | null | undefined,
): Promise<string> {
  if (!application) return findTenant(gateway, { app });

  const name = await gateway.listings.findTenantName(app);
  if (name !== null) return name;
  return (await getOrCreateApplication(gateway, withUidOfPath(application, app))).found.name;
}

/** What is created through its own path must be found at that path afterwards. */
export function withUidOfPath<Input extends { uid?: string | null }>(
  input: Input,
  inPath: string,
): Input {
  if (input.uid && input.uid !== inPath) {
    throw invalidField(
      ["uid"],
      `must be ${quote(inPath)}, as in the path, which names nothing yet`,
    );
  }
  return { ...input, uid: parse(uid, inPath, { subject: "The uid in the path" }) };
}
