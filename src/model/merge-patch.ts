type Json = Record<string, unknown>;

/** Applies a JSON merge patch (RFC 7396). */
export function mergePatch(current: unknown, patch: Json): Json {
  const merged = new Map(isObject(current) ? Object.entries(current) : []);
  for (const [name, value] of Object.entries(patch)) {
    if (value === null) merged.delete(name);
    else if (isObject(value)) merged.set(name, mergePatch(merged.get(name), value));
    else if (value !== undefined) merged.set(name, value);
  }
  return Object.fromEntries(merged);
}

/** The JSON merge patch that turns one object into another, or nothing if they are equal. */
export function mergePatchBetween(before: Json, after: Json): Json | undefined {
  const removed = Object.keys(before).filter((name) => !Object.hasOwn(after, name));
  const patch = new Map<string, unknown>(removed.map((name) => [name, null]));

  for (const [name, value] of Object.entries(after)) {
    const old = Object.hasOwn(before, name) ? before[name] : undefined;
    if (isObject(old) && isObject(value)) {
      const inner = mergePatchBetween(old, value);
      if (inner) patch.set(name, inner);
    } else if (JSON.stringify(old) !== JSON.stringify(value)) {
      patch.set(name, value);
    }
  }
  return patch.size > 0 ? Object.fromEntries(patch) : undefined;
}

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
