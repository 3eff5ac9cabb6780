import type pg from "pg";
import { badUrl } from "./connection-url.ts";

/**
 * Enforces `channel_binding=require`, where the driver only prefers it. Call this before connecting.
 * The returned function throws unless the server has proved itself over this TLS connection.
 */
export function requireChannelBinding({ connection, ssl }: pg.Client): () => void {
  const refusal = badUrl(
    "channel_binding=require needs TLS and a SCRAM password, and the server did not use both. " +
      "Change its pg_hba.conf, or leave channel_binding out.",
  );
  // These listeners run before the driver's, so the password is never sent.
  const refuse = () => void connection.stream.destroy(refusal);
  connection.on("authenticationCleartextPassword", refuse);
  connection.on("authenticationMD5Password", refuse);

  let isOffered = false;
  let isProved = false;
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) => {
    isOffered = Boolean(ssl) && mechanisms.includes("SCRAM-SHA-256-PLUS");
    if (!isOffered) refuse();
  });
  // The driver fails the connection if the proof in this message is wrong.
  connection.on("authenticationSASLFinal", () => {
    isProved = isOffered;
  });

  return () => {
    if (!isProved) throw refusal;
  };
}
