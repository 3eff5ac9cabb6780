import { HMAC_PRESETS } from "../presets.ts";
import { isSecret } from "./checks.ts";
import type { Provider } from "./provider.ts";
import { identifiedBy, signedWith } from "./signed-with.ts";

/** WhatsApp, Messenger and Instagram. One request may hold several changes, so it has no id. */
export const meta: Provider = {
  ...signedWith(HMAC_PRESETS.github),
  ...identifiedBy({ type: "object" }),

  handshake({ method, query }, { verifyToken }) {
    const parameters = new URLSearchParams(query ?? "");
    if (method !== "GET" || parameters.get("hub.mode") !== "subscribe") return null;

    if (verifyToken === null) {
      const text = "the source has no verify token; give it the one that is in the Meta app";
      return { check: "missing", text };
    }
    if (!isSecret(parameters.get("hub.verify_token") ?? "", verifyToken)) {
      const text =
        "hub.verify_token does not match; check that the source and the Meta app have the same " +
        "verify token";
      return { check: "mismatch", text };
    }
    const headers = { "content-type": "text/plain; charset=utf-8" };
    return { headers, body: parameters.get("hub.challenge") ?? "" };
  },
};
