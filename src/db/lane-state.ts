import type { Lane } from "../policy/lane.ts";

// The JSON in the `state` column of a lane. It carries its own version, so that the shape of `Lane`
// can change without a migration that rewrites every lane: an old value is converted when read.

const VERSION = 2;

export function encodeLaneState(lane: Lane): string {
  return JSON.stringify({ version: VERSION, lane });
}

export function decodeLaneState(json: string): Lane {
  const stored = JSON.parse(json);
  // Version 1 is a bare `Lane`, with no `version` field.
  if (stored.version === undefined) return stored;
  if (stored.version === VERSION) return stored.lane;
  throw new Error(`A lane's state has version ${stored.version}, which this process cannot read.`);
}
