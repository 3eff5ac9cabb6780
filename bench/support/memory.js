import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** A process's resident memory in MB: the peak so far on Linux, the current value elsewhere. */
export function residentMegabytes(pid) {
  const status = `/proc/${pid}/status`;
  const kibibytes = existsSync(status)
    ? /VmHWM:\s*(\d+)/.exec(readFileSync(status, "utf8"))[1]
    : execFileSync("ps", ["-o", "rss=", "-p", String(pid)], { encoding: "utf8" });
  return (Number(kibibytes) * 1024) / 1e6;
}
