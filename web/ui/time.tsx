import { useSyncExternalStore } from "react";

const UNITS = [
  ["d", 86_400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
] as const;

const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const seconds = new EventTarget();
setInterval(() => seconds.dispatchEvent(new Event("tick")), 1000);

function everySecond(listener: () => void): () => void {
  seconds.addEventListener("tick", listener);
  return () => seconds.removeEventListener("tick", listener);
}

/** "4m ago" or "in 12s", kept current. A deadline that has passed reads "now". */
export function Time({ at, isDeadline = false }: { at: string; isDeadline?: boolean }) {
  const text = useSyncExternalStore(everySecond, () => relative(at, isDeadline));
  return (
    <time dateTime={at} title={exactly.format(new Date(at))}>
      {text}
    </time>
  );
}

export function ExactTime({ at }: { at: string }) {
  return (
    <time dateTime={at} title={at}>
      {exactly.format(new Date(at))}
    </time>
  );
}

function relative(at: string, isDeadline: boolean): string {
  const ahead = Math.trunc((Date.parse(at) - Date.now()) / 1000);
  const unit = UNITS.find(([, size]) => Math.abs(ahead) >= size);
  if (!unit || (isDeadline && ahead < 0)) return "now";

  const amount = `${Math.round(Math.abs(ahead) / unit[1])}${unit[0]}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}
