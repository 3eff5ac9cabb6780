import { execFile } from "node:child_process";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FLAGS = "--ignoreConfig --strict --skipLibCheck --module nodenext --types node".split(" ");

/** Compiles a program as a user's project would, beside its source. Resolves to its errors. */
export async function compile(...filesAndFlags) {
  const args = ["node_modules/typescript/bin/tsc", ...FLAGS, ...filesAndFlags];
  const { stdout, stderr } = await promisify(execFile)(process.execPath, args, { cwd: ROOT }).catch(
    (failure) => failure,
  );
  return (stdout + stderr).trim();
}
