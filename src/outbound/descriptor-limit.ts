import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

/** Node's own descriptors, and the store's files or connections. */
const FOR_RUNTIME_AND_STORE = 64;

/** A lookup holds a descriptor while it runs, and at most half of Node's 64 threads look up. */
const FOR_DNS_LOOKUPS = 32;

const MIN_SOCKETS = 8;

const LINUX_LIMITS = "/proc/self/limits";

/**
 * How many connections to receivers fit within a limit on open files. They get half of what is not
 * set aside. The other half is for the API's callers, and for racing a name's addresses.
 */
export function socketsWithin(descriptorLimit: number): number {
  const shared = descriptorLimit - FOR_RUNTIME_AND_STORE - FOR_DNS_LOOKUPS;
  return Math.max(MIN_SOCKETS, Math.floor(shared / 2));
}

/** This process's `ulimit -n`. Infinity where there is none, as on Windows. */
export function readDescriptorLimit(): number {
  try {
    const limit = existsSync(LINUX_LIMITS)
      ? /^Max open files +(\d+)/m.exec(readFileSync(LINUX_LIMITS, "utf8"))?.[1]
      : execFileSync("/bin/sh", ["-c", "ulimit -n"], { encoding: "utf8" });
    return Number(limit) || Infinity;
  } catch {
    return Infinity;
  }
}
