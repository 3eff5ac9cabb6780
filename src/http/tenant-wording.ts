import type { Api } from "./api.ts";

// The sentences in a history are stored in the operator's words, also by earlier releases. They name
// flags, settings, routes and private addresses that a tenant can neither use nor should see, so
// they are reworded on their way to a portal token.

const REWORDINGS: [RegExp, string][] = [
  [/ \([\da-f.:]+\)(?= is not a public address)/, ""],
  [/ If destinations should reach it.*/, ""],
  [/ \(maxAttempts is \d+\)/, ""],
  [/after maxAge/, "after the time limit"],
  [/ unless retry\.alsoRetry lists it/, ""],
  [/within disableAfter \((.*?)\)/, "within $1"],
  [/the workers are busy or none is running/, "the sender is running behind"],
  [/\b(The worker|This process)\b/, "The sender"],
  [/The lease ran out with no result/, "The sender recorded no result"],
  [/, or cancel it first/, ""],
  [/ Send the event to another with POST .*/, ""],
];

/** The fields of an answer that hold the gateway's sentences. */
const SENTENCE_FIELDS = ["message", "decision", "trouble"];

/** The fields whose keys and values someone else chose. */
const VERBATIM_FIELDS = ["headers", "responseHeaders"];

export function inTenantWords(sentence: string): string {
  return REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), sentence);
}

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
