/** A token bucket. Its rate is an argument, because both the pace and a limit can change. */
export interface Bucket {
  tokens: number;
  at: number;
}

/**
 * A bucket holds one token and this much time's worth more: enough that a late turn loses none of
 * the rate, and little enough that a second's requests are spread over it.
 */
export const SLACK_MS = 40;

export const FULL_BUCKET: Bucket = { tokens: 1, at: 0 };

/** Whole tokens at hand. A null rate is unlimited. */
export function available(bucket: Bucket, perSecond: number | null, now: number): number {
  return perSecond === null ? Infinity : Math.floor(refill(bucket, perSecond, now).tokens);
}

export function take(bucket: Bucket, count: number, perSecond: number | null, now: number): Bucket {
  if (perSecond === null) return bucket;
  const { tokens, at } = refill(bucket, perSecond, now);
  return { tokens: tokens - count, at };
}

/** The first time, from now on, at which a token is at hand. */
export function nextTokenAt(bucket: Bucket, perSecond: number | null, now: number): number {
  if (perSecond === null) return now;
  const { tokens, at } = refill(bucket, perSecond, now);
  return tokens >= 1 ? now : at + Math.ceil(((1 - tokens) * 1000) / perSecond);
}

function refill(bucket: Bucket, perSecond: number, now: number): Bucket {
  // A transaction that waited for the lane's lock has a `now` from before the last one's.
  const at = Math.max(now, bucket.at);
  const depth = 1 + (perSecond * SLACK_MS) / 1000;
  return { tokens: Math.min(depth, bucket.tokens + ((at - bucket.at) * perSecond) / 1000), at };
}
