import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryFolder } from "./databases.js";

/** A certificate for one host: signed by `authority` if given, and otherwise by itself. */
export function makeCertificate(authority, host = "IP:127.0.0.1") {
  const folder = temporaryFolder();
  const [keyFile, file] = [join(folder, "key.pem"), join(folder, "certificate.pem")];
  const signer = authority ? ["-CA", authority.file, "-CAkey", authority.keyFile] : [];

  execFileSync(
    "openssl",
    [
      ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"],
      ...["-nodes", "-days", "1"],
      ...["-subj", `/CN=${authority ? "receiver" : "authority"}`],
      ...["-addext", `subjectAltName=${host}`, "-keyout", keyFile, "-out", file, ...signer],
    ],
    { stdio: "pipe" },
  );
  return { file, keyFile, cert: readFileSync(file), key: readFileSync(keyFile) };
}

/** The same certificate and key, but it expired yesterday. */
export function expiredCopyOf({ file, keyFile, key }) {
  const cert = execFileSync("openssl", ["x509", "-in", file, "-signkey", keyFile, "-days", "-1"]);
  return { cert, key };
}
