import { formatRange } from "./duration.ts";
import type { RetryPolicy, StatusVerdict } from "./retry-policy.ts";

type Attempt = RetryPolicy["attempts"][number];

/** Attempts with the same wait share a row once there are more of them than this. */
const MAX_LIKE_ROWS = 12;

const STANDARD_WEBHOOKS = "https://www.standardwebhooks.com";

const DUPLICATES = `Delivery is at least once. A request can reach you twice, for instance when your answer is lost, and a retry can arrive after a newer event.

- \`webhook-id\` is the same on every attempt and replay. Record it in the same transaction as your own changes, and answer 2xx to one that you have seen.
- \`reknock-event-time\` says when the event happened, so you can ignore one that is older than what you have. \`reknock-attempt\` counts the attempts from 1.`;

/** A policy as a page that a platform can hand to the people who receive its webhooks. */
export function toMarkdown(policy: RetryPolicy): string {
  const sections = [
    "# Webhook retries",
    `Each webhook is an HTTP POST. Answer it with a 2xx status within the timeout of ${policy.timeout}, and do any slow work afterwards.`,
    "## What your answer means",
    statusTable(policy),
    "## When retries come",
    ...schedule(policy),
    "## Asking for a wait with Retry-After",
    retryAfter(policy),
    "## If your endpoint is down",
    breaker(policy),
    "## Verifying a request",
    ...verifying(policy),
    "## Duplicates and order",
    DUPLICATES,
  ];
  return `${sections.join("\n\n")}\n`;
}

function verifying({ verification }: RetryPolicy): string[] {
  return verification.flatMap(({ title, summary, steps }) => {
    const linked = summary.replace(
      "as Standard Webhooks",
      `as [Standard Webhooks](${STANDARD_WEBHOOKS})`,
    );
    const list = steps.map((step, index) => `${index + 1}. ${step}`).join("\n");
    const text = list ? [`${linked} To do it yourself:`, list] : [linked];
    return verification.length > 1 ? [`### ${title}`, ...text] : text;
  });
}

function statusTable({ statuses, attempts }: RetryPolicy): string {
  const retried = attempts.length > 1 ? "Retried" : "Failed";
  const codesOf = (verdict: StatusVerdict) =>
    statuses
      .filter((range) => range.verdict === verdict)
      .map(({ from, to }) => codes(from, to))
      .join(", ");

  return table(
    ["Answer", "What happens"],
    [
      [codesOf("succeeded"), "Delivered. The body of your answer does not matter."],
      [codesOf("retried"), `${retried}. Redirects are never followed.`],
      ["A timeout, or a DNS, TLS or connection failure", `${retried}.`],
      [codesOf("retried-later"), attempts.length > 1 ? "Retried after a longer wait." : "Failed."],
      [codesOf("gone"), "Not retried, and your endpoint is disabled."],
      ...(codesOf("rejected") ? [["Any other 4xx", "Not retried."]] : []),
    ],
  );
}

function schedule({ attempts, retry }: RetryPolicy): string[] {
  const kept = "A webhook that is given up on is kept, and can be replayed.";
  if (attempts.length === 1) return [`There is one attempt, and no retry. ${kept}`];

  const rows = groupLikeWaits(attempts.slice(1)).map(([first, last]) => [
    span(first.number, last.number),
    formatRange(first.shortestWaitMs, first.longestWaitMs),
    formatRange(first.earliestMs, last.latestMs),
    typically(attempts.slice(first.number - 1, last.number)),
  ]);
  const header = ["Attempt", "Wait before it", "Time since the first", "Typically"];
  const age = retry.maxAge === null ? "" : `, and none later than ${retry.maxAge} after the event`;
  const random = retry.jitter === "none" ? "" : " Each wait is drawn at random from its range.";

  return [
    `There are at most ${attempts.length} attempts${age}.${random} ${kept}`,
    table(header, [["1", "-", "0s", "0s"], ...rows]),
  ];
}

/** A typical delivery may expire partway through a row, or before it. */
function typically(attempts: Attempt[]): string {
  const times = attempts.flatMap(({ typicalMs }) => typicalMs ?? []);
  const [first, last] = [times[0], times.at(-1)];
  return first === undefined || last === undefined ? "expired" : formatRange(first, last);
}

function groupLikeWaits(attempts: Attempt[]): [Attempt, Attempt][] {
  const groups: Attempt[][] = [];
  for (const attempt of attempts) {
    const last = groups.at(-1);
    if (last?.[0]?.longestWaitMs === attempt.longestWaitMs) last.push(attempt);
    else groups.push([attempt]);
  }

  return groups.flatMap((group): [Attempt, Attempt][] => {
    const [first, last] = [group[0], group.at(-1)];
    if (first && last && group.length > MAX_LIKE_ROWS) return [[first, last]];
    return group.map((attempt) => [attempt, attempt]);
  });
}

function retryAfter({ retryAfter, retry, attempts }: RetryPolicy): string {
  const { mostAddedShare, holdsDestinationOn, longestHold } = retryAfter;
  const holding = holdsDestinationOn.join(" or ");
  if (attempts.length === 1) {
    return `A \`Retry-After\` header earns no retry. On ${holding} it makes the other webhooks to your endpoint wait, for at most ${longestHold}.`;
  }

  return [
    "A `Retry-After` header on a retried status, in seconds or as an HTTP date, replaces the wait.",
    "The retry is never earlier than you ask.",
    mostAddedShare > 0 && `Up to ${mostAddedShare * 100}% is added at random.`,
    retry.maxAge !== null &&
      `A wait that would end over ${retry.maxAge} after the event ends the retries.`,
    `On ${holding}, all other webhooks to your endpoint wait too, for at most ${longestHold}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function breaker({ breaker, limits, retry }: RetryPolicy): string {
  const rate = limits.perSecond === null ? "" : `, nor over ${limits.perSecond} a second`;
  const bounds = `You never get more than ${limits.concurrency} requests at once${rate}, and the rate falls when you answer 429, 502, 503 or 504.`;
  if (!breaker) return `There is no circuit breaker: each webhook keeps its schedule. ${bounds}`;

  const { failures, cooldown, maxCooldown, probes, disableAfter } = breaker;
  return [
    `After ${failures} failures in a row, a circuit breaker stops the traffic.`,
    `${probes === 1 ? "One probe goes" : `${probes} probes go`} after ${cooldown}, and then at doubling intervals of up to ${maxCooldown}.`,
    "The other webhooks wait, and use up no attempts.",
    retry.maxAge !== null &&
      `One that reaches the age of ${retry.maxAge} meanwhile is given up on.`,
    "Once you answer again, the backlog comes without waiting out its schedule, slowly at first and faster while you keep up.",
    disableAfter !== null && `An endpoint that stays down for ${disableAfter} is disabled.`,
    bounds,
  ]
    .filter(Boolean)
    .join(" ");
}

function codes(from: number, to: number): string {
  if (to - from === 99) return `${from / 100}xx`;
  return to - from === 1 ? `${from}, ${to}` : span(from, to);
}

function span(from: number, to: number): string {
  return from === to ? String(from) : `${from} to ${to}`;
}

function table(header: string[], rows: string[][]): string {
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
