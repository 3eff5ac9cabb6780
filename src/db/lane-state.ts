import { type Lane, NEW_LANE } from "../policy/lane.ts";

// The JSON in the `state` column of a lane. It carries its own version, so that the shape of `Lane`
// can change without a migration that rewrites every lane: an old value is converted when read.

const VERSION = 2;

export function encodeLaneState(lane: Lane): string {
  return JSON.stringify({ version: VERSION, lane });
}

export function decodeLaneState(json: string): Lane {
  const stored = JSON.parse(json);
  if (stored.version === undefined) return fromVersion1(stored);
  if (stored.version === VERSION) return stored.lane;
  throw new Error(`A lane's state has version ${stored.version}, which this process cannot read.`);
}

/** Version 1 has no `version` field. It has some fields of `Lane`, and a pace of another kind. */
function fromVersion1(stored: Partial<Omit<Lane, "pace">>): Lane {
  return { ...NEW_LANE, ...stored, pace: NEW_LANE.pace };
}
