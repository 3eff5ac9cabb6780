import { Command } from "commander";
import { formatDuration } from "../model/duration.ts";
import type { RetryRules } from "../policy/rules.ts";
import { type Course, type TimetableRow, timetable } from "../policy/timetable.ts";
import { rulesFromFlags, withRetryFlags } from "./retry-flags.ts";
import { formatTable } from "./table.ts";

const EXAMPLES = `
Examples:
  reknock schedule
  reknock schedule --preset standard-webhooks
  reknock schedule --base 5s --factor 3 --cap 10m --jitter equal --max-attempts 12`;

const HEADER = ["Attempt", "Wait before it", "Time since the first", "Typically"];

export function scheduleCommand(): Command {
  return withRetryFlags(new Command("schedule"))
    .description("show when a retry policy makes each attempt, and when it gives up")
    .addHelpText("after", EXAMPLES)
    .action((options: unknown) => console.log(formatSchedule(rulesFromFlags(options).retry)));
}

function formatSchedule(rules: RetryRules): string {
  const { rows, shortest, typical, longest } = timetable(rules);
  const table = formatTable(HEADER, rows.map(formatRow), { align: HEADER.map(() => "right") });

  const endings =
    ending(shortest, rules) === ending(longest, rules)
      ? [`It ${ending(typical, rules)}.`]
      : [
          `With the shortest waits, it ${ending(shortest, rules)}.`,
          `With typical waits, it ${ending(typical, rules)}.`,
          `With the longest waits, it ${ending(longest, rules)}.`,
        ];
  return [table, "", ...endings].join("\n");
}

function formatRow({ attempt, wait, earliestMs, typicalMs, latestMs }: TimetableRow): string[] {
  return [
    String(attempt),
    wait ? range(wait.minMs, wait.maxMs) : "-",
    range(earliestMs, latestMs),
    typicalMs === null ? "expired" : span(typicalMs),
  ];
}

function ending({ attemptsAtMs, endedBy }: Course, { maxAgeMs }: RetryRules): string {
  const last = `ends with attempt ${attemptsAtMs.length}, at ${span(attemptsAtMs.at(-1) ?? 0)}`;
  if (endedBy === "attempts") return `${last}: maxAttempts is reached`;
  if (maxAgeMs === null) return `${last}: the next would be over a year away`;
  return `${last}: the next would fall after maxAge (${span(maxAgeMs)})`;
}

function range(minMs: number, maxMs: number): string {
  return span(minMs) === span(maxMs) ? span(minMs) : `${span(minMs)} to ${span(maxMs)}`;
}

function span(ms: number): string {
  return ms === 0 ? "0s" : formatDuration(ms);
}
