import type { DeadReason } from "./decision.ts";

/** The alert triggers of one destination that have not been sent as alerts yet. Stored as JSON. */
export interface AlertState {
  openings: number;
  /** The last breaker alert was "opened", so a "closed" alert must follow. */
  isAnnouncedOpen: boolean;
  isClosed: boolean;
  disablings: number;
  deadLetters: Partial<Record<DeadReason, number>>;
  quietUntil: { openings: number; disablings: number; deadLetters: number };
  /** The last alert about its health was "failing", so a "recovered" alert must follow. */
  isAnnouncedFailing?: boolean;
  /** When the breaker was last announced as closed. */
  closedAt?: number;
}

/** `health` only asks for the lane to be checked. Its `HealthFacts` decide the alert. */
export type AlertTrigger = "opened" | "closed" | "disabled-destination" | "health" | DeadReason;

export interface HealthFacts {
  /** When the streak of failed attempts became long enough to count. Null if there is none. */
  failingAt: number | null;
  isBreakerClosed: boolean;
  /** Null while the destination is paused or disabled. */
  activeSince: number | null;
}

export type Alert =
  | { type: "destination.breaker-opened" | "destination.disabled"; count: number }
  | { type: "destination.breaker-closed" | "destination.failing" | "destination.recovered" }
  | { type: "destination.dead-letters"; counts: AlertState["deadLetters"] };

/** After an alert, further alerts of that kind for the destination are combined for this long. */
const QUIET_MS = 60_000;

/** How long a destination must be failing before that is an alert. */
const FAILING_ALERT_MS = 60_000;

export const NO_PENDING_ALERTS: AlertState = {
  openings: 0,
  isAnnouncedOpen: false,
  isClosed: true,
  disablings: 0,
  deadLetters: {},
  quietUntil: { openings: 0, disablings: 0, deadLetters: 0 },
};

export function addTrigger(state: AlertState, trigger: AlertTrigger, count: number): AlertState {
  switch (trigger) {
    case "opened":
      return { ...state, openings: state.openings + count, isClosed: false };
    case "closed":
      return { ...state, isClosed: true };
    case "health":
      return state;
    case "disabled-destination":
      return { ...state, disablings: state.disablings + count };
    default: {
      const total = (state.deadLetters[trigger] ?? 0) + count;
      return { ...state, deadLetters: { ...state.deadLetters, [trigger]: total } };
    }
  }
}

/** The alerts to send now. If a breaker flaps, its last alert always matches its final state. */
export function takeDueAlerts(
  before: AlertState,
  now: number,
): { state: AlertState; alerts: Alert[] } {
  const state = structuredClone(before);
  const alerts: Alert[] = [];
  const due = dueTimes(state);

  if (due.openings <= now) {
    alerts.push({ type: "destination.breaker-opened", count: state.openings });
    state.openings = 0;
    state.isAnnouncedOpen = true;
    state.quietUntil.openings = now + QUIET_MS;
  }
  if (state.isAnnouncedOpen && state.isClosed) {
    alerts.push({ type: "destination.breaker-closed" });
    state.isAnnouncedOpen = false;
    state.closedAt = now;
  }
  if (due.disablings <= now) {
    alerts.push({ type: "destination.disabled", count: state.disablings });
    state.disablings = 0;
    state.quietUntil.disablings = now + QUIET_MS;
  }
  if (due.deadLetters <= now) {
    alerts.push({ type: "destination.dead-letters", counts: state.deadLetters });
    state.deadLetters = {};
    state.quietUntil.deadLetters = now + QUIET_MS;
  }
  return { state, alerts };
}

/**
 * The alert about a destination's health that is due now, and when to look again. An open breaker
 * has alerts of its own, so "failing" is for the failures that leave it closed.
 */
export function takeHealthAlert(
  state: AlertState,
  { failingAt, isBreakerClosed, activeSince }: HealthFacts,
  now: number,
): { state: AlertState; alerts: Alert[]; dueAt: number } {
  const announce = (type: "destination.failing" | "destination.recovered") => ({
    state: { ...state, isAnnouncedFailing: type === "destination.failing" },
    alerts: [{ type }],
    dueAt: Infinity,
  });
  const nothing = { state, alerts: [], dueAt: Infinity };

  if (!isBreakerClosed) return nothing;
  if (state.isAnnouncedFailing) {
    return failingAt === null ? announce("destination.recovered") : nothing;
  }
  if (failingAt === null || activeSince === null) return nothing;

  const dueAt = Math.max(failingAt, activeSince, state.closedAt ?? 0) + FAILING_ALERT_MS;
  return dueAt <= now ? announce("destination.failing") : { ...nothing, dueAt };
}

/** When the next combined alert is due. Infinity if none is pending. */
export function nextAlertAt(state: AlertState): number {
  return Math.min(...Object.values(dueTimes(state)));
}

function dueTimes({ openings, disablings, deadLetters, quietUntil }: AlertState) {
  return {
    openings: openings > 0 ? quietUntil.openings : Infinity,
    disablings: disablings > 0 ? quietUntil.disablings : Infinity,
    deadLetters: Object.keys(deadLetters).length > 0 ? quietUntil.deadLetters : Infinity,
  };
}
