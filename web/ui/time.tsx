import { useSyncExternalStore } from "react";

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

const exactFormat = new Intl.DateTimeFormat(undefined, {
  dateStyle: "medium",
  timeStyle: "medium",
});
const ticker = new EventTarget();
setInterval(() => ticker.dispatchEvent(new Event("tick")), 1000);

function subscribeToTicks(listener: () => void): () => void {
  ticker.addEventListener("tick", listener);
  return () => ticker.removeEventListener("tick", listener);
}

/** "4m ago" or "in 12s", kept current. A deadline that has passed reads "now". */
export function Time({ at, isDeadline = false }: { at: string; isDeadline?: boolean }) {
  const text = useSyncExternalStore(subscribeToTicks, () => relative(at, isDeadline));
  return (
    <time dateTime={at} title={formatExactTime(at)}>
      {text}
    </time>
  );
}

export function ExactTime({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {formatExactTime(at)}
    </time>
  );
}

export function formatExactTime(at: string): string {
  return exactFormat.format(new Date(at));
}

/** Whether a time has come, kept current. */
export function useIsPast(timeMs: number): boolean {
  return useSyncExternalStore(subscribeToTicks, () => timeMs <= Date.now());
}

function relative(at: string, isDeadline: boolean): string {
  const ahead = Math.trunc((Date.parse(at) - Date.now()) / 1000);
  const unit = UNITS.find(([, size]) => Math.abs(ahead) >= size);
  if (!unit || (isDeadline && ahead < 0)) return "now";

  const amount = `${Math.round(Math.abs(ahead) / unit[1])}${unit[0]}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}
