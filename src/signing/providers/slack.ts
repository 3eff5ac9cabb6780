import { HMAC_PRESETS } from "../presets.ts";
import { isForm, type Provider } from "./provider.ts";
import { signedWith } from "./signed-with.ts";

export const slack: Provider = {
  ...signedWith(HMAC_PRESETS.slack),

  paths: ["type", "challenge", "event_id", "event.type"],

  read({ headers }, { type, challenge, event_id: id, "event.type": eventType }) {
    if (type === "url_verification" && challenge !== undefined) {
      const body = JSON.stringify({ challenge });
      return {
        kind: "handshake",
        answer: { headers: { "content-type": "application/json" }, body },
      };
    }
    // A form is a slash command or an interaction, whose answer Slack takes as the app's reply.
    const answer = isForm(headers["content-type"]) ? {} : undefined;
    return { kind: "event", id, type: eventType ?? type, answer };
  },
};
