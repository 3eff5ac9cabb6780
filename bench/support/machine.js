import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { formatShare } from "./report.js";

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

function readTicks() {
  const ticks = readFileSync("/proc/stat", "utf8").split(/\s+/).slice(1, 9).map(Number);
  return { stolen: ticks[7], all: ticks.reduce((sum, each) => sum + each) };
}
