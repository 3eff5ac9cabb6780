import type { z } from "zod";
import { destinationInput, type destinationPatch } from "../model/destination.ts";
import { ReknockError } from "../model/errors.ts";
import { parse } from "../model/validation.ts";
import type { DestinationDraft } from "../store/destinations.ts";
import { spellingIn } from "./masking.ts";

type Json = Record<string, unknown>;

/** The whole destination that results from a JSON merge patch (RFC 7396). */
export function applyPatch(
  { tenant, config, target }: DestinationDraft,
  patch: z.output<typeof destinationPatch>,
): z.output<typeof destinationInput> {
  if (patch.secret === null) {
    const message = "secret cannot be removed. For a new one, use rotate-secret.";
    throw new ReknockError("invalid_request", message);
  }

  const preset = patch.retry?.preset;
  const retry = preset && preset !== config.retry?.preset ? undefined : config.retry;
  const headers = Object.fromEntries(
    Object.entries(target.headers).map(([name, value]) => [
      spellingIn(patch.headers ?? {}, name) ?? name,
      value,
    ]),
  );
  const current = { ...config, tenant, url: target.url, headers, retry };
  return parse(destinationInput, merge(current, patch));
}

function merge(current: unknown, patch: Json): Json {
  const merged = new Map(isObject(current) ? Object.entries(current) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) merged.delete(name);
    else if (isObject(value)) merged.set(name, merge(merged.get(name), value));
    else if (value !== undefined) merged.set(name, value);
  }
  return Object.fromEntries(merged);
}

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
