import { createHmac } from "node:crypto";
import { hashInSteps, type Steps } from "./hash-in-steps.ts";
import { fillTemplate, type Placeholders } from "./template.ts";

/** How an HMAC signature is made. One description serves for signing and for verifying. */
export interface HmacRecipe {
  secretEncoding: "text" | "base64" | "hex";
  hash: "sha1" | "sha256" | "sha512";
  encoding: "hex" | "base64" | "base64url";
  /** A template of what is signed, with `{body}` at most once. */
  content: string;
}

export function* signatureOf(
  recipe: HmacRecipe,
  secret: string,
  values: Placeholders,
  body: Uint8Array,
): Steps<string> {
  const [before = "", after] = recipe.content.split("{body}");
  const hmac = createHmac(recipe.hash, keyOf(secret, recipe.secretEncoding));
  hmac.update(fillTemplate(before, values));

  const digest =
    after === undefined
      ? hmac.digest()
      : yield* hashInSteps(hmac, body, fillTemplate(after, values));
  return digest.toString(recipe.encoding);
}

function keyOf(secret: string, encoding: HmacRecipe["secretEncoding"]): Buffer {
  return encoding === "text"
    ? Buffer.from(secret)
    : Buffer.from(secret.replace(/^whsec_/, ""), encoding);
}
