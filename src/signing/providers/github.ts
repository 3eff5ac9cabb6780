import { HMAC_PRESETS } from "../presets.ts";
import type { Provider } from "./provider.ts";
import { signedWith } from "./signed-with.ts";

export const github: Provider = {
  ...signedWith(HMAC_PRESETS.github),

  paths: ["action"],

  read({ headers }, { action }) {
    const { "x-github-delivery": id, "x-github-event": name } = headers;
    const type = name && action ? `${name}.${action}` : name;
    // An organisation's hook and a repository's send different bodies under one delivery id.
    return { kind: "event", id, type, idScopeHeader: "x-github-hook-id" };
  },
};
