import { describeMachine, watchCpuSteal } from "./machine.js";
import { formatCount, markdownTable } from "./report.js";

const steal = watchCpuSteal();

// A check is one row of the report: `{ target, measured, met }`.

export function atMost(what, limit, value, format = formatCount) {
  const target = limit === 0 ? `No ${what}` : `${what}: at most ${format(limit)}`;
  return { target, measured: format(value), met: value <= limit };
}

export function atLeast(what, limit, value, format = formatCount) {
  const target = `${what}: at least ${format(limit)}`;
  return { target, measured: format(value), met: value >= limit };
}

export function withDetail(check, detail) {
  return { ...check, measured: `${check.measured} (${detail})` };
}

export async function breakerStayedClosed(gateway, destination) {
  const { data } = await gateway.get(`/v1/destinations/${destination.id}/transitions?limit=1000`);
  const openings = data.filter(({ type }) => type === "breaker-opened").length;
  return { target: "The breaker stays closed", measured: `${openings} openings`, met: !openings };
}

export const formatTimes = (ratio) => `${ratio.toFixed(2)}x`;
export const formatSeconds = (ms) => `${(ms / 1000).toFixed(1)} s`;
export const formatMs = (ms) => `${ms.toFixed(1)} ms`;

export function printChecks(heading, checks) {
  const rows = checks.map(({ target, measured, met }) => [
    target,
    measured,
    met ? "yes" : "**no**",
  ]);
  console.log(`${heading} ${describeMachine()} ${steal()}.\n`);
  console.log(markdownTable(["Target", "Measured", "Met"], rows));
  if (checks.some(({ met }) => !met)) process.exitCode = 1;
}
