import type { z } from "zod";
import { destinationInput, type destinationPatch } from "../model/destination.ts";
import { ReknockError } from "../model/errors.ts";
import { MASK } from "../model/mask.ts";
import { parse } from "../model/validation.ts";
import type { DestinationDraft } from "../store/destinations.ts";
import { spellingIn } from "./masking.ts";
import { mergePatch } from "./merge-patch.ts";

/** The whole destination that results from a JSON merge patch. Headers that it keeps are masked. */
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
    Object.keys(target.headers).map((name) => [
      spellingIn(patch.headers ?? {}, name) ?? name,
      MASK,
    ]),
  );
  const current = { ...config, tenant, url: target.url, headers, retry };
  return parse(destinationInput, mergePatch(current, patch));
}
