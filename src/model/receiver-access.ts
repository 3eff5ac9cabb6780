import { z } from "zod";
import { line, readOnly, timestamp } from "./fields.ts";
import { url } from "./target-fields.ts";

// What a guarded receiver asks of the gateway: an OAuth2 token, or a client certificate.

const trimmed = (maxLength: number) => z.string().trim().pipe(line(maxLength));

export const authFields = {
  type: z.literal("oauth2"),
  tokenUrl: url
    .refine((text) => {
      const { username, password } = new URL(text);
      return !username && !password;
    }, "must not have credentials; give them as the client's id and secret")
    .describe("Where tokens are fetched, with the client credentials grant."),
  clientId: trimmed(1000),
  clientSecret: trimmed(2000).describe("Masked when read."),
  scope: trimmed(2000).optional().describe("Separated by spaces."),
  audience: trimmed(2000).optional(),
  clientAuth: z
    .enum(["basic", "body"])
    .default("basic")
    .describe("Whether the id and secret go in an Authorization header or in the form."),
};

export const authInput = z.strictObject(authFields);

export const authSchema = z.object({
  type: authFields.type,
  tokenUrl: z.string(),
  clientId: z.string(),
  clientSecret: z.string().describe("Masked."),
  scope: z.string().optional(),
  audience: z.string().optional(),
  clientAuth: authFields.clientAuth.unwrap(),
});

const pem = z.string().trim().min(1).max(20_000);

export const tlsFields = {
  ca: pem.describe("The authorities to trust, in PEM, instead of the public ones."),
  cert: pem.describe("The client's certificate in PEM, and then any intermediate ones."),
  key: pem.describe("The certificate's private key in PEM, with no passphrase. Masked when read."),
  caExpiresAt: readOnly,
  certExpiresAt: readOnly,
};

export const tlsInput = z.strictObject(tlsFields).partial();

export const tlsSchema = z
  .object({
    ca: z.string(),
    cert: z.string(),
    key: z.string().describe("Masked."),
    caExpiresAt: timestamp.describe("When the last certificate of `ca` expires."),
    certExpiresAt: timestamp.describe("When the first certificate of `cert` to expire does."),
  })
  .partial();

export type Auth = z.output<typeof authSchema>;
export type Tls = z.output<typeof tlsSchema>;

export interface StoredAuth extends Auth {
  /** A portal token or a tenant's key set `tokenUrl`, so `--allow-network` does not apply to it. */
  publicOnly?: boolean;
}
