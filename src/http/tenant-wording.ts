import { inTenantWords } from "../model/tenant-wording.ts";
import type { Api } from "./api.ts";

/** The fields of an answer that hold the gateway's sentences. */
const SENTENCE_FIELDS = ["message", "decision", "trouble"];

/** The fields whose keys and values someone else chose. */
const VERBATIM_FIELDS = ["headers", "responseHeaders"];

/** Rewords what the routes that are open to portal tokens answer to one. */
export function rewordForTenants(api: Api): void {
  api.addHook("onRoute", (route) => {
    if (!route.config?.portal) return;

    route.preSerialization = async (request, _reply, answer) =>
      request.caller?.scope === "portal" ? reword(answer) : answer;
  });
}

function reword(value: unknown, field = ""): unknown {
  if (typeof value === "string") {
    return SENTENCE_FIELDS.includes(field) ? inTenantWords(value) : value;
  }
  if (typeof value !== "object" || value === null || VERBATIM_FIELDS.includes(field)) return value;
  if (Array.isArray(value)) return value.map((item) => reword(item));

  return Object.fromEntries(Object.entries(value).map(([name, it]) => [name, reword(it, name)]));
}
