import { Webhook } from "standardwebhooks";
import { newSecret } from "../../../src/signing/standard-webhooks.ts";

export const SECRET = newSecret();

/** Options for `fetch`, signed by the specification's own library. */
export function signed({
  id = "msg_1",
  body = "{}",
  secret = SECRET,
  at = new Date(),
  family = "webhook",
  headers = {},
} = {}) {
  return {
    method: "POST",
    body,
    headers: {
      "content-type": "application/json",
      [`${family}-id`]: id,
      [`${family}-timestamp`]: String(Math.floor(at / 1000)),
      [`${family}-signature`]: new Webhook(secret).sign(id, at, body),
      ...headers,
    },
  };
}

export async function readResponse(responding) {
  const response = await responding;
  const retryAfter = response.headers.get("retry-after");
  return { status: response.status, text: await response.text(), retryAfter };
}

export function post(url, message) {
  return readResponse(fetch(url, signed(message)));
}

export const HANDLED = { status: 200, text: "Handled.", retryAfter: null };
export const DUPLICATE = { status: 200, text: "Handled before.", retryAfter: null };
export const IN_PROGRESS = {
  status: 500,
  text: "An earlier request with this id is still being handled.",
};
