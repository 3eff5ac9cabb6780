import { asText, isSecret, mismatch, missing } from "./checks.ts";
import type { Provider } from "./provider.ts";
import { verifyStandard } from "./standard-webhooks.ts";

const HEADER = "x-gitlab-token";

/** GitLab sends its secret token as it is, or signs as Standard Webhooks with a signing token. */
export const gitlab: Provider = {
  *verify(request, expectation) {
    const { [HEADER]: given, "webhook-signature": signature } = request.headers;
    if (given && isSecret(asText(given), expectation.secret)) return null;

    if (signature && /^whsec_[A-Za-z0-9+/]{8}/.test(expectation.secret)) {
      return yield* verifyStandard(request, expectation);
    }
    return given ? mismatch(`the token in ${HEADER}`) : missing(`the header ${HEADER}`);
  },

  secretPlace: () => ({ header: HEADER }),

  paths: ["object_kind", "event_name", "object_attributes.action"],

  read({ headers }, { object_kind: kind, event_name: name, "object_attributes.action": action }) {
    const type = kind && action ? `${kind}.${action}` : (kind ?? name ?? headers["x-gitlab-event"]);
    // Not `X-Gitlab-Event-UUID`: an event that a webhook caused has the same one as that webhook.
    return { kind: "event", id: headers["idempotency-key"] ?? headers["webhook-id"], type };
  },
};
