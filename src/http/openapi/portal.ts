import { OPERATOR_FIELDS } from "../../model/operator-fields.ts";
import type { Document } from "./types.ts";

/** A token sees one tenant and one source, so these filters would do nothing. */
const FIXED_FILTERS = ["tenant", "source"];

/** Removes the routes that a portal token may not call, and the input that it may not give. */
export function narrowToPortal({ paths, components: { schemas } }: Document): void {
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, operation] of Object.entries(operations)) {
      if (!operation["x-scopes"]?.includes("portal")) delete operations[method];
      operation.parameters = operation.parameters?.filter(
        ({ name }) => !FIXED_FILTERS.includes(name),
      );
    }
    if (Object.keys(operations).length === 0) delete paths[path];
  }

  // A token has one tenant, and its destinations get generated ids.
  for (const field of [...OPERATOR_FIELDS, "tenant", "id"]) {
    delete schemas.DestinationInput?.properties?.[field];
    delete schemas.DestinationPatch?.properties?.[field];
  }
  for (const { properties } of [schemas.DestinationInput ?? {}, schemas.DestinationPatch ?? {}]) {
    const sources = properties?.sources;
    if (typeof sources === "object")
      sources.description = "`api` for events, and `system:tenant` for alerts.";
  }
  delete schemas.ReplayFilter?.properties?.tenant;

  for (const { properties } of Object.values(schemas)) {
    const tenant = properties?.tenant;
    if (typeof tenant === "object") tenant.description = "The name of your account.";
  }
}
