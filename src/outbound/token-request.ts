import { rootCertificates } from "node:tls";
import { z } from "zod";
import { printable } from "../model/errors.ts";
import { MASK } from "../model/mask.ts";
import type { StoredAuth, Tls } from "../model/receiver-access.ts";
import { VERSION } from "../model/version.ts";
import type { HttpResult } from "../policy/classification.ts";
import type { Network } from "./address-guard.ts";
import { addressOf } from "./endpoint.ts";
import { OutboundError } from "./network-errors.ts";
import { type HttpRequest, headOf } from "./request.ts";
import { secretForms } from "./response-excerpt.ts";

// The client credentials grant of OAuth2 (RFC 6749, section 4.4).

const grantSchema = z.object({
  access_token: z.string().regex(/^[\x21-\x7e]+$/),
  token_type: z
    .string()
    .regex(/^bearer$/i)
    .optional(),
  expires_in: z.coerce.number().positive().optional().catch(undefined),
});

const refusalSchema = z.object({
  error: z.string(),
  error_description: z.string().optional().catch(undefined),
});

const MAX_REFUSAL_LENGTH = 120;

/** The token endpoint gets the destination's client certificate, and may have a public authority. */
export function tokenRequestOf(
  auth: StoredAuth,
  tls: Tls | undefined,
  allowNetwork: readonly Network[],
): Omit<HttpRequest, "timeoutMs"> {
  const { tokenUrl, clientId, clientSecret, scope, audience, clientAuth } = auth;
  const settings = { ...tls, ca: tls?.ca && [...rootCertificates, tls.ca] };
  const { route, preamble } = addressOf(tokenUrl, auth.publicOnly ? null : allowNetwork, settings);

  const form = new URLSearchParams({
    grant_type: "client_credentials",
    ...(scope && { scope }),
    ...(audience && { audience }),
    ...(clientAuth === "body" && { client_id: clientId, client_secret: clientSecret }),
  });
  const body = Buffer.from(String(form));
  const headers = {
    "user-agent": `Reknock/${VERSION}`,
    accept: "application/json",
    "content-type": "application/x-www-form-urlencoded",
    ...(clientAuth === "basic" && { authorization: `Basic ${basicCredentials(auth)}` }),
  };
  return { route, head: headOf(preamble, headers, body), body, secrets: [], record: "" };
}

/** Throws an `OutboundError` unless the result has a token. */
export function readGrant(result: HttpResult, auth: StoredAuth): z.output<typeof grantSchema> {
  if (result.kind === "error") {
    const { error, message } = result;
    if (error === "blocked" || error === "proxy") throw new OutboundError(error, message);
    throw new OutboundError("auth", `The token request failed: ${message.replace(/\.$/, "")}.`);
  }

  const json = parseJson(result.body);
  const grant = grantSchema.safeParse(json).data;
  if (grant && result.statusCode < 300) return grant;

  const refusal = refusalSchema.safeParse(json).data;
  const cause = refusal ? ` (${describeRefusal(refusal, auth)})` : lackOf(result);
  throw new OutboundError("auth", `The token endpoint answered ${result.statusCode}${cause}.`);
}

function basicCredentials({ clientId, clientSecret }: StoredAuth): string {
  const pair = `${encodeURIComponent(clientId)}:${encodeURIComponent(clientSecret)}`;
  return Buffer.from(pair).toString("base64");
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.trim());
  } catch {
    return null;
  }
}

function lackOf({ statusCode, truncated }: Extract<HttpResult, { kind: "response" }>): string {
  if (statusCode >= 300) return "";
  return truncated === "too-long" ? " with over 8 KB" : " without a bearer token in JSON";
}

function describeRefusal(refusal: z.output<typeof refusalSchema>, auth: StoredAuth): string {
  const text = [refusal.error, refusal.error_description].filter(Boolean).join(": ");
  const masked = secretForms([auth.clientSecret, basicCredentials(auth)]).reduce(
    (rest, secret) => rest.replaceAll(secret, MASK),
    text,
  );
  return printable(masked.slice(0, MAX_REFUSAL_LENGTH));
}
