import { Command } from "commander";
import { formatDuration, formatRange } from "../model/duration.ts";
import { describeRetryPolicy } from "../model/retry-policy.ts";
import { toMarkdown } from "../model/retry-policy-markdown.ts";
import type { RetryRules } from "../policy/rules.ts";
import { type Course, type TimetableRow, timetable } from "../policy/timetable.ts";
import { rulesFromFlags, settingsFromFlags, withRetryFlags } from "./retry-flags.ts";
import { formatTable } from "./table.ts";

const EXAMPLES = `
Examples:
  reknock schedule
  reknock schedule --preset standard-webhooks --markdown > retries.md
  reknock schedule --base 5s --factor 3 --cap 10m --jitter equal --max-attempts 12`;

const HEADER = ["Attempt", "Wait before it", "Time since the first", "Typically"];

export function scheduleCommand(): Command {
  return withRetryFlags(new Command("schedule"))
    .description("show when a retry policy makes each attempt, and when it gives up")
    .optionsGroup("Output:")
    .option("--markdown", "print the whole policy as a page for the receivers of your webhooks")
    .addHelpText("after", EXAMPLES)
    .action((options: { markdown?: boolean }) => {
      if (!options.markdown) return console.log(formatSchedule(rulesFromFlags(options).retry));
      console.log(toMarkdown(describeRetryPolicy(settingsFromFlags(options))).trimEnd());
    });
}

function formatSchedule(rules: RetryRules): string {
  const { rows, shortest, typical, longest } = timetable(rules);
  const table = formatTable(HEADER, rows.map(formatRow), { align: HEADER.map(() => "right") });

  const endings =
    describeEnding(shortest, rules) === describeEnding(longest, rules)
      ? [`It ${describeEnding(typical, rules)}.`]
      : [
          `With the shortest waits, it ${describeEnding(shortest, rules)}.`,
          `With typical waits, it ${describeEnding(typical, rules)}.`,
          `With the longest waits, it ${describeEnding(longest, rules)}.`,
        ];
  return [table, "", ...endings].join("\n");
}

function formatRow({ attempt, wait, earliestMs, typicalMs, latestMs }: TimetableRow): string[] {
  return [
    String(attempt),
    wait ? formatRange(wait.minMs, wait.maxMs) : "-",
    formatRange(earliestMs, latestMs),
    typicalMs === null ? "expired" : formatSpan(typicalMs),
  ];
}

function describeEnding({ attemptsAtMs, endedBy }: Course, { maxAgeMs }: RetryRules): string {
  const lastAt = formatSpan(attemptsAtMs.at(-1) ?? 0);
  const last = `ends with attempt ${attemptsAtMs.length}, at ${lastAt}`;
  if (endedBy === "attempts") return `${last}: maxAttempts is reached`;
  if (maxAgeMs === null) return `${last}: the next would be over a year away`;
  return `${last}: the next would fall after maxAge (${formatSpan(maxAgeMs)})`;
}

function formatSpan(ms: number): string {
  return ms === 0 ? "0s" : formatDuration(ms);
}
