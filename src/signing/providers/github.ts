import type { Provider } from "./provider.ts";
import { checkSignatures, hmacOf, missing } from "./signature.ts";

const HEADER = "x-hub-signature-256";

export const github: Provider = {
  *verify({ headers, body }, secret) {
    const given = headers[HEADER];
    if (!given) return missing(HEADER);
    const digest = yield* hmacOf("sha256", secret, "", body);
    return checkSignatures(HEADER, [given], `sha256=${digest.toString("hex")}`);
  },

  bodyFields: { action: {} },

  read({ headers }, { action }) {
    const { "x-github-delivery": id, "x-github-event": name } = headers;
    const type = name && typeof action === "string" && action ? `${name}.${action}` : name;
    // An organisation's hook and a repository's send different bodies under one delivery id.
    return { kind: "event", id, type, idScopeHeader: "x-github-hook-id" };
  },
};
