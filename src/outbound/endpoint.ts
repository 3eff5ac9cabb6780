import { unescape as percentDecode } from "node:querystring";
import type { Target } from "../model/destination.ts";
import { secretsAt } from "../model/keyring.ts";
import { targetHashOf } from "../model/request-record.ts";
import { requestTargetOf } from "../model/url-text.ts";
import { type AllowedNetworks, assertPermittedHost, type Network } from "./address-guard.ts";
import { secretForms } from "./response-excerpt.ts";
import { type Route, routeTo, type TlsSettings } from "./route.ts";

/** Where a POST goes. */
export interface Address {
  route: Route;
  /** The request line, and the headers that belong to the connection. */
  preamble: string;
}

/** The part of a request that depends only on its destination. */
export interface Endpoint extends Address {
  headers: Record<string, string>;
  /** Values to mask in the history if the receiver echoes them. */
  secrets: string[];
  targetHash: string;
}

export function endpointOf(target: Target, allowNetwork: readonly Network[]): Endpoint {
  const url = new URL(target.url);
  const password = percentDecode(url.password);
  const headers = { ...lowerCaseNames(target.headers), ...basicAuthorization(url, password) };

  const credential = password || percentDecode(url.username);
  const keyrings = [target, target.signing?.keyring ?? []].flat();
  const signingSecrets = keyrings.flatMap((keyring) => secretsAt(keyring, 0));
  return {
    ...addressOf(target.url, target.publicOnly ? null : allowNetwork, target.tls),
    headers,
    secrets: secretForms([...Object.values(headers), credential, ...signingSecrets]),
    targetHash: targetHashOf(target),
  };
}

/** Throws if the URL's host is an address that may not be reached. */
export function addressOf(text: string, allowed: AllowedNetworks, tls?: TlsSettings): Address {
  const url = new URL(text);
  assertPermittedHost(url.hostname, allowed);

  const { path, query } = requestTargetOf(text);
  const requestLine = `POST ${path}${query} HTTP/1.1`;
  const preamble = `${requestLine}\r\nhost: ${url.host}\r\nconnection: keep-alive\r\n`;
  return { route: routeTo(url, allowed, tls), preamble };
}

function basicAuthorization(url: URL, password: string): Record<string, string> {
  if (!url.username && !password) return {};

  const credentials = Buffer.from(`${percentDecode(url.username)}:${password}`);
  return { authorization: `Basic ${credentials.toString("base64")}` };
}

function lowerCaseNames(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]),
  );
}
