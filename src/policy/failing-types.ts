/** An event type that has failed since it last succeeded. */
interface FailingType {
  type: string;
  lastFailedAt: number;
  /** The lane's last success, of any type, when this type last failed. */
  lastSuccessAt: number | null;
  /** How often it has failed again after the receiver took an event of another type. */
  failuresAmongSuccesses: number;
}

/** A lane's failing event types, least recently failed first. */
export type FailingTypes = readonly FailingType[];

const MAX_TYPES = 16;
const BAD_AFTER_FAILURES = 5;

export function withFailure(
  types: FailingTypes,
  type: string,
  lastSuccessAt: number | null,
  now: number,
): FailingTypes {
  const before = types.find((it) => it.type === type);
  // Not compared with `lastFailedAt`: the results of one cycle share their time, so the last success
  // before an outage would seem to follow each of its first failures.
  const followsSuccess = before !== undefined && lastSuccessAt !== before.lastSuccessAt;
  const failuresAmongSuccesses = (before?.failuresAmongSuccesses ?? 0) + Number(followsSuccess);

  const failing = { type, lastFailedAt: now, lastSuccessAt, failuresAmongSuccesses };
  return [...withoutType(types, type), failing].slice(-MAX_TYPES);
}

export function withoutType(types: FailingTypes, type: string): FailingTypes {
  return types.length === 0 ? types : types.filter((it) => it.type !== type);
}

/** The types that the receiver keeps failing while it takes others. */
export function badTypes(types: FailingTypes): string[] {
  return types.filter((it) => it.failuresAmongSuccesses >= BAD_AFTER_FAILURES).map((it) => it.type);
}

/** How poor a probe an event of this type would be. The lowest is the best. */
export function probeRank(types: FailingTypes, type: string): number {
  if (badTypes(types).includes(type)) return MAX_TYPES;
  return types.findIndex((it) => it.type === type);
}
