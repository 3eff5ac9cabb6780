import type { DestinationPatch, Signing } from "../../src/client/index.ts";
import { invalidField } from "../../src/model/errors.ts";
import { formatHeaders, parseHeaders, replaceHeaders } from "../ui/header-lines.ts";

export const LABELS = {
  "signing.preset": "Scheme",
  "signing.secret": "Secret",
  "signing.headers": "Headers",
  "signing.content": "Signed text",
  "signing.hash": "Hash",
  "signing.encoding": "Signature encoding",
  "signing.secretEncoding": "Secret encoding",
};

type Draft = Record<keyof typeof LABELS, string>;
type Names<Field extends keyof Signing> = Record<Signing[Field] & string, string>;

export const SCHEMES: Names<"preset"> & { custom: string } = {
  github: "GitHub",
  stripe: "Stripe",
  shopify: "Shopify",
  slack: "Slack",
  svix: "Svix",
  ed25519: "Ed25519",
  custom: "Custom template",
};

export const HASHES: Names<"hash"> = { sha256: "SHA256", sha512: "SHA512", sha1: "SHA1" };

export const ENCODINGS: Names<"encoding"> = {
  hex: "hex",
  base64: "base64",
  base64url: "base64url",
};

export const SECRET_ENCODINGS: Names<"secretEncoding"> = {
  text: "text",
  base64: "base64",
  hex: "hex",
};

export function draftOf(signing: Signing | null): Draft {
  return {
    "signing.preset": signing ? (signing.preset ?? "custom") : "github",
    "signing.secret": signing?.secret ?? "",
    "signing.headers": formatHeaders(signing?.headers),
    "signing.content": escapeContent(signing?.content ?? "{body}"),
    "signing.hash": signing?.hash ?? "sha256",
    "signing.encoding": signing?.encoding ?? "hex",
    "signing.secretEncoding": signing?.secretEncoding ?? "text",
  };
}

export function toPatch(draft: Draft, before: Signing | null): DestinationPatch {
  const preset = draft["signing.preset"];
  const secret = (preset !== "svix" && draft["signing.secret"].trim()) || null;
  const scheme = preset === "custom" ? templateOf(draft, before) : { preset };
  // The cast is safe: each select offers only the values that its field takes.
  return { signing: { ...scheme, secret } as DestinationPatch["signing"] };
}

function templateOf(draft: Draft, before: Signing | null) {
  const path = ["signing", "headers"];
  const headers = parseHeaders(draft["signing.headers"], path);
  if (Object.keys(headers).length === 0) throw invalidField(path, "must not be empty");

  return {
    headers: replaceHeaders(before?.headers ?? {}, headers),
    content: unescapeContent(draft["signing.content"].trim()),
    hash: draft["signing.hash"],
    encoding: draft["signing.encoding"],
    secretEncoding: draft["signing.secretEncoding"],
  };
}

const ESCAPES = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t", " ": "\\x20" };
const ESCAPED = new Map(Object.entries(ESCAPES));
const UNESCAPED = new Map([...ESCAPED].map(([character, written]) => [written, character]));

/** Spells out line breaks, and a space at either end. They are signed, and nobody would see them. */
export function escapeContent(content: string): string {
  return content.replace(/[\\\n\r\t]|^ | $/g, (character) => ESCAPED.get(character) ?? character);
}

function unescapeContent(text: string): string {
  return text.replace(/\\(x20|.)/g, (written) => UNESCAPED.get(written) ?? written);
}
