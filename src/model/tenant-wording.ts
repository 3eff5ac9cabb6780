// The sentences in a history are stored in the operator's words, also by earlier releases. They name
// flags, settings, routes and private addresses that a tenant can neither use nor should see, so
// they are reworded on their way to a portal token, or into a tenant's alerts.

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
  [/ Check the user and password in --egress-proxy\./, ""],
  [/ Its rules must allow CONNECT .*/, ""],
  [/, or cancel it first/, ""],
  [/ Send the event to another with POST .*/, ""],
];

export function inTenantWords(sentence: string): string {
  return REWORDINGS.reduce((text, [pattern, words]) => text.replace(pattern, words), sentence);
}
