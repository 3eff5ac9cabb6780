import { z } from "zod";
import { line } from "./fields.ts";

export const SCOPES = ["admin", "send", "read"] as const;
export type Scope = (typeof SCOPES)[number];

export const keyInput = z.strictObject({
  name: line(100).optional(),
  scope: z.enum(SCOPES).default("admin"),
});

export interface ApiKey {
  id: string;
  name: string | null;
  scope: Scope;
  /** The key's last characters, by which to tell keys apart. */
  hint: string;
  createdAt: string;
  revokedAt: string | null;
}
