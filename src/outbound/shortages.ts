import { closeSync, openSync } from "node:fs";
import { isIPv6 } from "node:net";
import { devNull, networkInterfaces } from "node:os";
import { codeOf } from "../model/errors.ts";
import type { Logger } from "../model/logger.ts";

/** What this machine has run out of. It says nothing about the receiver. */
export type Shortage = "descriptors" | "system-descriptors" | "ports" | "memory";

const SHORTAGE_BY_CODE: Record<string, Shortage> = {
  EMFILE: "descriptors",
  ENFILE: "system-descriptors",
  EADDRNOTAVAIL: "ports",
  EADDRINUSE: "ports",
  EAGAIN: "ports",
  ENOMEM: "memory",
  ENOBUFS: "memory",
  EAI_MEMORY: "memory",
  ERR_MEMORY_ALLOCATION_FAILED: "memory",
};

const ADVICE: Record<Shortage, string> = {
  descriptors:
    "This process is out of file descriptors. Raise its limit: ulimit -n, LimitNOFILE in " +
    "systemd, or --ulimit nofile in Docker",
  "system-descriptors": "This machine is out of file descriptors. Raise the sysctl fs.file-max",
  ports:
    "This machine is out of local ports. Widen the sysctl net.ipv4.ip_local_port_range, or set " +
    "net.ipv4.tcp_tw_reuse=1",
  memory:
    "This machine is out of memory for connections. Give the process more, or raise the sysctl " +
    "net.ipv4.tcp_mem",
};

/** A shortage that returns after this long is logged again. */
const QUIET_MS = 10 * 60 * 1000;

export function shortageOf(error: unknown, interfaces = networkInterfaces): Shortage | null {
  const code = codeOf(error);
  if (code === "EADDRNOTAVAIL" && lacksSourceAddress(error, interfaces)) return null;
  return SHORTAGE_BY_CODE[code] ?? null;
}

/** Throws the system's error if no descriptor is free. */
export function assertFreeDescriptor(): void {
  try {
    closeSync(openSync(devNull, "r"));
  } catch (error) {
    if (shortageOf(error)) throw error;
  }
}

/** Logs each shortage once, however many requests it holds up. */
export class ShortageLog {
  readonly #logger: Logger;
  readonly #lastSeenAt = new Map<Shortage, number>();

  constructor(logger: Logger) {
    this.#logger = logger;
  }

  add(shortage: Shortage): void {
    const now = performance.now();
    const isNew = now - (this.#lastSeenAt.get(shortage) ?? -Infinity) > QUIET_MS;
    this.#lastSeenAt.set(shortage, now);
    if (!isNew) return;

    this.#logger.error({ shortage }, `${ADVICE[shortage]}. Deliveries wait, and lose no attempts`);
  }
}

/**
 * A machine without IPv6 gives the same error for an IPv6 address as one without free ports.
 * Waiting does not cure that, so it must count as an attempt.
 */
function lacksSourceAddress(error: unknown, interfaces: typeof networkInterfaces): boolean {
  const address = error instanceof Error && "address" in error ? String(error.address) : "";
  if (!isIPv6(address)) return false;

  try {
    const own = Object.values(interfaces()).flatMap((entries) => entries ?? []);
    return !own.some(
      (entry) =>
        entry.family === "IPv6" && !entry.scopeid && entry.internal === (address === "::1"),
    );
  } catch {
    return true;
  }
}
