import type { Provider } from "./provider.ts";
import { signedWith } from "./signed-with.ts";

/** Teams posts the answer as the reply to the message, so it must be a message too. */
const REPLY = {
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ type: "message", text: "Received." }),
};

/** The outgoing webhooks of Microsoft Teams. */
export const teams: Provider = {
  ...signedWith({
    secretEncoding: "base64",
    hash: "sha256",
    encoding: "base64",
    content: "{body}",
    headers: { Authorization: "HMAC {signature}" },
  }),
  signsInAuthorization: true,

  paths: ["id", "type"],

  read: (_request, { id, type }) => ({ kind: "event", id, type, answer: REPLY }),
};
