import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { formatShare } from "./report.js";

const TICKS_PER_SECOND = 100;

export function describeMachine() {
  return `Node ${process.version} on ${availableParallelism()} cores of ${cpus()[0]?.model}.`;
}

/**
 * Returns a function that reports CPU steal since this call: the share of processor time that a
 * virtual machine's host withheld.
 */
export function watchCpuSteal() {
  const before = readTicks();
  return () => {
    const { stolen, all } = readTicks();
    return `${formatShare((stolen - before.stolen) / (all - before.all))} steal`;
  };
}

/** The processor time that the whole machine has used. */
export function readBusySeconds() {
  const { all, idle, stolen } = readTicks();
  return (all - idle - stolen) / TICKS_PER_SECOND;
}

/** The processor time that one process has used, in all its threads. */
export function processSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

function readTicks() {
  const ticks = readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1, 9).map(Number);
  const all = ticks.reduce((sum, each) => sum + each);
  return { idle: ticks[3] + ticks[4], stolen: ticks[7], all };
}
